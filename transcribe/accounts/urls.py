from allauth.account import views as allauth
from django.urls import path

from transcribe.accounts.views.setup import create_first_admin
from transcribe.accounts.views.tokens import manage_tokens, revoke_token

urlpatterns = [
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/signup/", allauth.signup, name="account_signup"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/change/", allauth.password_change, name="account_change_password"),
    path("accounts/tokens/", manage_tokens, name="tokens"),
    path("accounts/tokens/<int:pk>/revoke/", revoke_token, name="revoke_token"),
    path("setup/<str:token>/", create_first_admin, name="setup"),
]
