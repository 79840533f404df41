# The wheel holds the browser client. Its build fetches Node, which stays out of the final image.
FROM python:3.11-slim-bookworm AS wheel
COPY . /source
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /source

FROM python:3.11-slim-bookworm AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends wordnet-base \
    && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home crowdmask \
    && install -d -o crowdmask -g crowdmask -m 700 /data /data/files /models /backups
COPY requirements.txt /tmp/
RUN pip install --no-cache-dir -r /tmp/requirements.txt
COPY --from=wheel /wheel /tmp/wheel
RUN pip install --no-cache-dir --no-deps /tmp/wheel/*.whl
ENV CROWDMASK_HOME=/data HF_HOME=/models DJANGO_SETTINGS_MODULE=crowdmask.settings PYTHONUNBUFFERED=1
WORKDIR /home/crowdmask

FROM base AS assist
COPY requirements-assist.txt /tmp/
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --torch-backend cpu torch==2.13.0 -r /tmp/requirements-assist.txt
USER 10001

FROM caddy:2.11 AS proxy
RUN mkdir -p /data /config && chown -R 10001 /data /config
COPY Caddyfile /etc/caddy/Caddyfile
USER 10001

FROM base AS app
USER 10001
CMD ["crowdmask", "web", "--host", "0.0.0.0"]
