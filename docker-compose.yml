# docs/deployment.md says what to put in .env.
name: crowdmask

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  cap_drop: [ALL]
  logging:
    driver: local

x-app: &app
  <<: *service
  build: {context: ., target: app}
  init: true
  environment:
    CROWDMASK_URL: ${CROWDMASK_URL:?Set it in .env, as in https://masks.example.org}
    CROWDMASK_SECRET_KEY: ${CROWDMASK_SECRET_KEY:?Set it in .env, from `openssl rand -hex 32`}
    DATABASE_URL: postgres://crowdmask:${POSTGRES_PASSWORD:?Set it in .env, from `openssl rand -hex 32`}@postgres:5432/crowdmask
    REDIS_URL: redis://redis:6379/0
    CROWDMASK_PROXIES: "1"
    CROWDMASK_LOG_FORMAT: ${CROWDMASK_LOG_FORMAT:-json}
    WEB_CONCURRENCY: ${WEB_CONCURRENCY:-4}
    # These are passed on if .env has them.
    CROWDMASK_METRICS_TOKEN:
    CROWDMASK_ASSIST_URL:
    CROWDMASK_ASSIST_MODEL:
    CROWDMASK_ASSIST_CACHE:
    CROWDMASK_S3_BUCKET:
    CROWDMASK_S3_URL:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_DEFAULT_REGION:
  volumes: ["files:/data/files"]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

x-often: &often
  interval: 15s
  timeout: 5s
  start_period: 60s

x-alive: &alive
  <<: *often
  test: [CMD-SHELL, 'find "$$CROWDMASK_HOME/alive" -mmin -1 | grep -q .']

services:
  migrate:
    <<: *app
    command: crowdmask migrate
    restart: "no"
    # For one-off commands too: `docker compose run --rm migrate crowdmask ...`.
    volumes: ["files:/data/files", "backups:/backups"]
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *app
    command: crowdmask web --host 0.0.0.0 --port 8000
    healthcheck:
      <<: *often
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]

  quick:
    <<: *app
    command: crowdmask worker quick
    healthcheck: *alive

  slow:
    <<: *app
    command: crowdmask worker slow --threads ${SLOW_THREADS:-4}
    healthcheck: *alive

  beat:
    <<: *app
    command: crowdmask beat
    healthcheck: *alive

  assist:
    <<: *app
    profiles: [assist]
    build: {context: ., target: assist}
    command: crowdmask assist --host 0.0.0.0 --port 8100
    volumes: ["files:/data/files", "models:/models"]
    depends_on: {}
    healthcheck:
      <<: *often
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8100))"]

  postgres:
    <<: *service
    image: postgres:15
    user: postgres
    shm_size: 1gb
    stop_grace_period: 1m
    command:
      - postgres
      - --shared_buffers=${POSTGRES_SHARED_BUFFERS:-4GB}
      - --work_mem=${POSTGRES_WORK_MEM:-64MB}
      - --maintenance_work_mem=${POSTGRES_MAINTENANCE_WORK_MEM:-1GB}
      - --max_wal_size=${POSTGRES_MAX_WAL_SIZE:-8GB}
      - --max_connections=${POSTGRES_MAX_CONNECTIONS:-200}
      - --random_page_cost=1.1
      - --jit=off
    environment:
      POSTGRES_USER: crowdmask
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      <<: *often
      interval: 5s
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, crowdmask]

  redis:
    <<: *service
    image: redis:7
    user: redis
    # It holds nothing that the database does not.
    command: [redis-server, --port, "6379", --save, ""]
    healthcheck:
      <<: *often
      test: [CMD, redis-cli, -p, "6379", ping]

  proxy:
    <<: *service
    build: {context: ., target: proxy}
    command: caddy run --config /etc/caddy/Caddyfile --adapter caddyfile
    cap_add: [NET_BIND_SERVICE]
    ports: ["80:80", "443:443"]
    environment:
      CROWDMASK_URL: ${CROWDMASK_URL}
      CADDY_OPTIONS:
    volumes: ["certificates:/data"]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      <<: *often
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2020"]

volumes:
  backups:
  certificates:
  database:
  files:
  models:
