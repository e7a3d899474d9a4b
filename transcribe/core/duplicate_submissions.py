"""Makes every form safe to submit twice: a duplicate gets the first submission's response.

Django masks the CSRF token anew for each rendered page, so two requests with equal fields come from
one page. The browser abandons the first on a double click, and so needs its cookies again too.
"""

import json
import time
from collections.abc import Callable

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponseBase
from django.utils.crypto import salted_hmac

View = Callable[[HttpRequest], HttpResponseBase]

# After this long, an equal submission is deliberate, as from the browser's Back button.
REPLAY_WINDOW_SECONDS = 5
# Bounds the wait for a submission whose process died.
IN_PROGRESS_TIMEOUT_SECONDS = 120
POLL_INTERVAL_SECONDS = 0.05
IN_PROGRESS = "in progress"


def replay_duplicate_submissions(get_response: View) -> View:
    def handle_request(request: HttpRequest) -> HttpResponseBase:
        if not _is_form_submission(request):
            return get_response(request)
        key = _compute_cache_key(request)
        # While Redis is down, `add` returns None and the submission goes ahead.
        while cache.add(key, IN_PROGRESS, IN_PROGRESS_TIMEOUT_SECONDS) is False:
            if isinstance(first_response := cache.get(key), HttpResponseBase):
                return first_response
            time.sleep(POLL_INTERVAL_SECONDS)
        response = get_response(request)
        if response.streaming or response.status_code >= 400:
            cache.delete(key)
        else:
            cache.set(key, response, REPLAY_WINDOW_SECONDS)
        return response

    return handle_request


def _is_form_submission(request: HttpRequest) -> bool:
    is_page_post = request.method == "POST" and not request.path.startswith("/api/")
    return is_page_post and "csrfmiddlewaretoken" in request.POST


def _compute_cache_key(request: HttpRequest) -> str:
    uploads = [(file.name, file.size) for _, files in request.FILES.lists() for file in files]
    cookie_names = settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME
    cookies = [request.COOKIES.get(name) for name in cookie_names]
    identity = [request.get_full_path(), cookies, list(request.POST.lists()), uploads]
    # Keyed, because the fields may hold a password.
    return salted_hmac("form submission", json.dumps(identity), algorithm="sha256").hexdigest()
