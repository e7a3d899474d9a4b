"""Settings. Everything that an admin may change comes from a DOSLOVA_ environment variable."""

import warnings
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.conf import global_settings
from django.utils.csp import CSP

from transcribe.core.data_directory import get_data_directory, load_secret_key
from transcribe.core.mailer_config import build_mailer_config

env = environ.Env()
env.prefix = "DOSLOVA_"

PACKAGE_DIRECTORY = Path(__file__).parent
DATA_DIRECTORY = get_data_directory()

ENCODER: str = env.str("ENCODER", "openai/whisper-small")
TRANSDUCER: str = env.str("TRANSDUCER", "nvidia/parakeet-tdt-0.6b-v3")
DETECT_SPEAKERS: bool = env.bool("DETECT_SPEAKERS", True)
SELF_TRAINING_MINUTES: float = env.float("SELF_TRAINING_MINUTES", 4.0)
TRAINING_EFFORT: float = env.float("TRAINING_EFFORT", 1.0)
TUNING_MINUTES: float = env.float("TUNING_MINUTES", 40.0)
DRAFT_MODEL: str = env.str("DRAFT_MODEL", "")
EMISSION_CACHE_BYTES = int(env.float("SCORE_CACHE_GB", 5.0) * 10**9)
FEATURE_CACHE_BYTES = int(env.float("FEATURE_CACHE_GB", 2.0) * 10**9)
MAX_UPLOAD_BYTES = int(env.float("MAX_UPLOAD_GB", 10.0) * 10**9)
MAX_REQUEST_BYTES = DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 10**6
RATE_LIMIT_FACTOR: int = max(env.int("RATE_LIMIT_FACTOR", 1), 1)
# Five times the rate of a volunteer who confirms a sentence a second.
EDITS_PER_MINUTE = 300 * RATE_LIMIT_FACTOR

DATABASE_URL: str = env.str("DATABASE_URL", "")
REDIS_URL: str = env.str("REDIS_URL", "")
SEARCH_URL: str = env.str("SEARCH_URL", "")
SEARCH_CA_FILE: str = env.str("SEARCH_CA_FILE", "")
FILE_STORAGE_LOCATION: str = env.str("FILES", "")
IS_CLUSTER, USES_S3 = bool(DATABASE_URL), FILE_STORAGE_LOCATION.startswith("s3://")
# For connections to the cluster's servers.
CONNECT_TIMEOUT_SECONDS = 3

SENDS_MAIL = bool(env.str("EMAIL_URL", ""))
MAILERS = {"default": build_mailer_config(env.str("EMAIL_URL", "") or "smtp://localhost")}

DEBUG = False
SECRET_KEY: str = env.str("SECRET_KEY", "") or load_secret_key()
PUBLIC_URL: str = env.str("PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
DEFAULT_FROM_EMAIL: str = env.str("EMAIL_FROM", f"doslova@{ALLOWED_HOSTS[-1 if PUBLIC_URL else 0]}")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https:")
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
SECURE_HSTS_SECONDS = 180 * 24 * 3600
# HSTS for subdomains and preloading would bind the archive's other hosts too.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "corsheaders",
    "rest_framework",
    "transcribe.accounts",
    "transcribe.books",
    "transcribe.catalog",
    "transcribe.chapters",
    "transcribe.comments",
    "transcribe.corpus",
    "transcribe.corrections",
    "transcribe.dictionary",
    "transcribe.drafts",
    "transcribe.evaluation",
    "transcribe.exchange",
    "transcribe.jobs",
    "transcribe.members",
    "transcribe.model_registry",
    "transcribe.moderation",
    "transcribe.operations",
    "transcribe.publishing",
    "transcribe.reader",
    "transcribe.restrictions",
    "transcribe.search",
    "transcribe.speakers",
    "transcribe.suggestions",
    "transcribe.team",
    "transcribe.tiers",
    "transcribe.video",
]
MIDDLEWARE = [
    "transcribe.serving.middleware.release_request_resources",
    "transcribe.operations.monitoring.middleware.monitor_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    # Outside the middleware whose headers and cookies a replayed response must have.
    "transcribe.core.duplicate_submissions.replay_duplicate_submissions",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "transcribe.serving.middleware.limit_concurrent_views",
]
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.NONCE],
    "img-src": [CSP.SELF, "data:"],
    # Media Source Extensions play from a blob URL.
    "media-src": [CSP.SELF, "blob:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}
# `publishing.cors` decides which origins are allowed. No cookie and no token is.
CORS_URLS_REGEX = r"^/(api|r)/"
CORS_ALLOW_METHODS = ["GET", "HEAD"]
CORS_ALLOW_HEADERS = ["range"]
CORS_EXPOSE_HEADERS = ["accept-ranges", "content-disposition", "content-range"]
ROOT_URLCONF = "transcribe.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE_DIRECTORY / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.csp",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.contrib.humanize.templatetags.humanize",
                "transcribe.core.template_filters",
                "transcribe.accounts.template_tags",
                "transcribe.library.templatetags.collection_tabs",
            ],
        },
    }
]
FORM_RENDERER = "transcribe.core.forms.FormRenderer"

# Rate limits are counted here, and the default size would evict them on a busy site.
CACHES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIRECTORY / "doslova.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            # FULL, so that an acknowledged edit survives a power failure.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
}
if IS_CLUSTER:
    DATABASES["default"] = env.db_url_config(DATABASE_URL) | {"CONN_HEALTH_CHECKS": True}
    DATABASES["default"].setdefault("OPTIONS", {}).update(
        connect_timeout=CONNECT_TIMEOUT_SECONDS,
        # reconnect_timeout restarts the pool's exponential backoff during an outage.
        pool={"min_size": 1, "max_size": 16, "timeout": 10, "reconnect_timeout": 3},
    )
if REDIS_URL:
    CACHES["default"] = {
        "BACKEND": "django_redis.cache.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {
            # Edits are accepted while Redis is down.
            "IGNORE_EXCEPTIONS": True,
            "SOCKET_CONNECT_TIMEOUT": CONNECT_TIMEOUT_SECONDS,
            "SOCKET_TIMEOUT": CONNECT_TIMEOUT_SECONDS,
        },
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = (
    Path(FILE_STORAGE_LOCATION)
    if FILE_STORAGE_LOCATION and not USES_S3
    else DATA_DIRECTORY / "files"
)
if USES_S3:
    bucket, _, prefix = FILE_STORAGE_LOCATION.removeprefix("s3://").partition("/")
    STORAGES = {
        **global_settings.STORAGES,
        "default": {
            "BACKEND": "transcribe.core.storage.s3.BucketStorage",
            "OPTIONS": {"bucket_name": bucket, "location": prefix.strip("/")},
        },
    }
else:
    STORAGES = {
        **global_settings.STORAGES,
        "default": {"BACKEND": "transcribe.core.storage.local.LocalStorage"},
    }
FILE_UPLOAD_HANDLERS = ["transcribe.serving.large_uploads.UploadHandler"]
# Not /tmp, which may be in memory. From here an upload is hard-linked into the file storage.
FILE_UPLOAD_TEMP_DIR = str(DATA_DIRECTORY / "incoming")
Path(FILE_UPLOAD_TEMP_DIR).mkdir(exist_ok=True)

STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE_DIRECTORY / "static"]
WHITENOISE_USE_FINDERS = True
# Files are looked up on each request, so a rebuild under a running server serves them whole.
WHITENOISE_AUTOREFRESH = True
# WhiteNoise's small files are buffered under ASGI, which is harmless.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("cs", "Čeština")]
LOCALE_PATHS = [PACKAGE_DIRECTORY / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["transcribe.accounts.sessions.Logins"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "transcribe.accounts.password_validation.TokenRevocationValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
# A couple may share an email address, and rejecting one would reveal who has an account.
ACCOUNT_UNIQUE_EMAIL = False
ACCOUNT_FORMS = {
    "login": "transcribe.accounts.forms.LoginForm",
    "signup": "transcribe.accounts.forms.SignupForm",
    "change_password": "transcribe.accounts.forms.ChangePasswordForm",
}
# A class or a workshop shares one IP address. A "key" is a username, or an email address.
ACCOUNT_RATE_LIMITS = {
    action: ",".join(f"{count * RATE_LIMIT_FACTOR}/{scope}" for count, scope in limits)
    for action, limits in {
        "login": [(60, "m/ip")],
        "login_failed": [(30, "m/ip"), (10, "5m/key")],
        "signup": [(30, "m/ip"), (100, "h/ip")],
        "reset_password": [(30, "h/ip"), (3, "15m/key")],
    }.items()
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "transcribe.accounts.authentication.TokenAuthentication",
        "transcribe.accounts.authentication.BrowserAuthentication",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "transcribe.core.api.parsing.IgnoreAcceptNegotiation",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PARSER_CLASSES": ["transcribe.core.api.parsing.DepthCheckedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "transcribe.openapi.schema.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["transcribe.accounts.throttling.EditThrottle"],
    "EXCEPTION_HANDLER": "transcribe.core.api.exception_handler.handle_api_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Doslova",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enum_id_removal",
        "transcribe.openapi.schema.add_error_responses",
    ],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "transcribe": {"level": env.str("LOG_LEVEL", "INFO").upper()},
        **{name: {"level": "ERROR"} for name in ("django.request", "elastic_transport", "psycopg")},
    },
}
