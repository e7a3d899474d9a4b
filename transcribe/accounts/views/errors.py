from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def render_expired_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/expired_link.html", status=404)
