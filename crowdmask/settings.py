from pathlib import Path

import environ

env = environ.Env()

HOME = Path(env.str("CROWDMASK_HOME", "~/.crowdmask")).expanduser()
SECRET_KEY = env.str("SECRET_KEY", "replace-me")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "annotation",
    "pipeline",
    "frontend",
]
ROOT_URLCONF = "crowdmask.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": env.db_url("DATABASE_URL", f"sqlite:///{HOME / 'crowdmask.sqlite3'}")}
MEDIA_ROOT = HOME / "files"
STATIC_URL = "/static/"
TIME_ZONE = "UTC"
