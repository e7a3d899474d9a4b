from django.apps import AppConfig


class MembersConfig(AppConfig):
    name = "transcribe.members"

    def ready(self) -> None:
        from allauth.account.signals import user_logged_in, user_signed_up

        from transcribe.members.signals import merge_guest_on_login, merge_guest_on_signup

        user_signed_up.connect(merge_guest_on_signup)
        user_logged_in.connect(merge_guest_on_login)
