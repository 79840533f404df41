"""Settings that need no configuration. docs/deployment.md lists the variables that change them."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from crowdmask.home import prepare_home, private_file, private_folder, secret_key
from crowdmask.logs import JsonFormatter, TextFormatter, is_news
from pipeline.background.queues import QUEUES, QUICK

HOME = prepare_home()
SECRET_KEY = os.environ.get("CROWDMASK_SECRET_KEY") or secret_key(HOME)
DEBUG = False
WORDNET = Path(os.environ.get("CROWDMASK_WORDNET") or "/usr/share/wordnet")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "rest_framework",
    "drf_spectacular",
    "crowdmask.apps.CrowdmaskConfig",
    "annotation",
    "pipeline",
    "frontend",
]
MIDDLEWARE = [
    "crowdmask.middleware.client_address",
    "crowdmask.middleware.observe",
    "django.middleware.security.SecurityMiddleware",
    "crowdmask.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "frontend.guards.RequestGuard",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "crowdmask.urls"
WSGI_APPLICATION = "crowdmask.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ]
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

# Addresses

# Where other people reach this server. When empty, links use the address of the request.
PUBLIC_URL = os.environ.get("CROWDMASK_URL", "").rstrip("/")
ALLOWED_HOSTS = [".localhost", "127.0.0.1", "[::1]", *os.environ.get("CROWDMASK_HOSTS", "").split()]
if PUBLIC_URL:
    public = urlsplit(PUBLIC_URL)
    ALLOWED_HOSTS.append(public.netloc.removesuffix(f":{public.port}"))
    CSRF_TRUSTED_ORIGINS = [f"{public.scheme}://{public.netloc}"]
    SECURE_SSL_HOST = public.netloc

# How many reverse proxies stand in front. With none, X-Forwarded-For is only the client's word.
proxies = os.environ.get("CROWDMASK_PROXIES") or "0"
if not proxies.isdecimal():
    raise ImproperlyConfigured("CROWDMASK_PROXIES must be a number: 1 behind one reverse proxy.")
PROXIES = int(proxies)

HTTPS = PUBLIC_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
# These ask to force TLS on every subdomain too, which is for the domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HTTPS else None
# Over plain HTTP browsers ignore this header, and log an error about it.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if HTTPS else None
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

# Accounts

LOGIN_URL = "login"
# The demo takes another name, so that it signs nobody out of a real server on the same host.
SESSION_COOKIE_NAME = os.environ.get("CROWDMASK_SESSION_COOKIE", "crowdmask_session")
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

# Marketplaces

PROLIFIC_API = "https://api.prolific.com"
PROLIFIC_ISSUER = "https://www.prolific.com"
PROLIFIC_COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc={code}"

# Click-to-mask

ASSIST = os.environ.get("CROWDMASK_ASSIST", "").lower() not in ("off", "0", "false", "no")
# The model's processes. With none named, `serve` starts one and names it to its other children.
ASSIST_URLS = os.environ.get("CROWDMASK_ASSIST_URL", "").replace(",", " ").split() if ASSIST else []
if not all(url.startswith(("http://", "https://")) for url in ASSIST_URLS):
    raise ImproperlyConfigured("Each address in CROWDMASK_ASSIST_URL must start with http:// or https://.")
ASSIST_MODEL = os.environ.get("CROWDMASK_ASSIST_MODEL") or "facebook/sam2.1-hiera-tiny"
# Encoded photos and crops, at 8.4 MB each.
ASSIST_CACHE = max(8, int(os.environ.get("CROWDMASK_ASSIST_CACHE") or 128))

# Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
database: dict[str, Any]
if database_url := os.environ.get("DATABASE_URL"):
    database = environ.Env.db_url_config(database_url)
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": private_file(HOME / "crowdmask.sqlite3")}
if database.get("ENGINE") == "django.db.backends.sqlite3":
    database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    # Keepalives find out a server that vanished without hanging up.
    patience = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 5, "keepalives_count": 3}
    database["OPTIONS"] = patience | database.get("OPTIONS", {})
DATABASES = {"default": database | {"CONN_MAX_AGE": None}}

# Files

MEDIA_ROOT = private_folder(HOME / "files")
if bucket := os.environ.get("CROWDMASK_S3_BUCKET"):
    if not os.environ.get("CROWDMASK_SECRET_KEY"):
        raise ImproperlyConfigured("With S3, set CROWDMASK_SECRET_KEY, to the same for every process.")
    STORAGES = global_settings.STORAGES | {
        "default": {
            "BACKEND": "crowdmask.s3.Bucket",
            "OPTIONS": {"bucket_name": bucket, "endpoint_url": os.environ.get("CROWDMASK_S3_URL") or None},
        }
    }
DATA_UPLOAD_MAX_NUMBER_FILES = 500
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
# Large uploads wait on the data's own disk, as /tmp is often small or held in memory.
FILE_UPLOAD_TEMP_DIR = private_folder(HOME / "incoming")

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
# File names carry no version, so browsers must check for changes.
WHITENOISE_MAX_AGE = 0

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "frontend.api.auth.TokenAuthentication",
        "frontend.api.auth.BrowserAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "frontend.api.errors.handle",
    # Exports have a `format` of their own.
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Crowdmask",
    "DESCRIPTION": "Crowdsource segmentation datasets.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # Leaves choices inline. The default hook names them, and fails on the tags that msgspec writes.
    "POSTPROCESSING_HOOKS": [],
}

# Background work

SWEEP_SECONDS = 2
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if redis_url := os.environ.get("REDIS_URL"):
    CELERY_BROKER_URL = redis_url
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 0.5, "socket_timeout": 2}
else:
    queue = private_folder(HOME / "queue")
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "crowdmask.transport:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(private_folder(queue / "messages")),
        "data_folder_out": str(queue / "messages"),
        "control_folder": str(private_folder(queue / "control")),
        "polling_interval": 0.2,
    }
# A message only hurries work that the database records, so a request never waits for a broker that is down.
CELERY_BROKER_TRANSPORT_OPTIONS["max_retries"] = 0
CELERY_TASK_PUBLISH_RETRY = False
# Workers, though, wait for it for as long as it takes.
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_ACCEPT_CONTENT = ["json"]
CELERY_TASK_SERIALIZER = "json"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
# pipeline/background/queues.py says which job goes where. A worker that names no queue takes both.
CELERY_TASK_QUEUES: dict[str, Any] = {name: {"exchange": name, "routing_key": name} for name in QUEUES}
CELERY_TASK_DEFAULT_QUEUE = QUICK
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    # A sweep that has waited for a busy worker is dropped: the next one does the same.
    "sweep": {
        "task": "pipeline.tasks.sweep",
        "schedule": SWEEP_SECONDS,
        "options": {"expires": 2 * SWEEP_SECONDS},
    }
}

# Logs and metrics

METRICS_TOKEN = os.environ.get("CROWDMASK_METRICS_TOKEN", "")
LOG_FORMAT = os.environ.get("CROWDMASK_LOG_FORMAT", "").lower() or "text"
if LOG_FORMAT not in ("text", "json"):
    raise ImproperlyConfigured("CROWDMASK_LOG_FORMAT must be text or json.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"()": TextFormatter}, "json": {"()": JsonFormatter}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR", "filters": [is_news]},
        "crowdmask.requests": {"level": "INFO" if LOG_FORMAT == "json" else "WARNING"},
        # It warns when a stopping worker puts a message back.
        "kombu.transport.virtual.base": {"level": "ERROR"},
    },
}
