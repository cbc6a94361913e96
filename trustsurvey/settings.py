"""Django's settings. Everything that differs between deployments comes from the environment."""

import os
from pathlib import Path

import django_stubs_ext

from trustsurvey.environment import data_folder, database, stored_secret

django_stubs_ext.monkeypatch()  # Lets annotations subscript Django's classes.

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates, static files and examples inside this package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
EXAMPLES = ASSETS / "fixtures"
DATA_FOLDER = data_folder()

DEBUG = os.environ.get("TRUSTSURVEY_DEBUG") == "1"
SECRET_KEY = os.environ.get("TRUSTSURVEY_SECRET_KEY") or stored_secret(DATA_FOLDER)
ALLOWED_HOSTS = [
    "127.0.0.1",
    "localhost",
    "[::1]",
    *os.environ.get("TRUSTSURVEY_HOSTS", "").replace(",", " ").split(),
]

DATABASES = {
    "default": database(DATA_FOLDER, snapshot=False),
    "snapshot": {**database(DATA_FOLDER, snapshot=True), "TEST": {"MIRROR": "default"}},
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "trustsurvey",
    "surveys",
    "stimuli",
    "trustsurvey.adminsite.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "crispy_forms",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "trustsurvey.urls"
WSGI_APPLICATION = "trustsurvey.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
CRISPY_TEMPLATE_PACK = "questions"
CRISPY_ALLOWED_TEMPLATE_PACKS = ["questions"]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

LANGUAGE_CODE = "en"
LOCALE_PATHS = [DATA_FOLDER / "locale"]
LANGUAGES_BIDI = ["ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
# Served from where they are installed, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "trustsurvey.logs.WithoutSecrets",
            "format": "%(asctime)s %(levelname)s %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Naming these takes away their own handlers, which would print secret links.
    "loggers": {"django": {"level": "WARNING"}, "django.server": {"level": "WARNING"}},
}
