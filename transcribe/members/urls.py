from django.urls import include, path

from transcribe.members.views import invitations, passwords, personal_data, users

account_patterns = [
    path("email/", passwords.change_email, name="change_email"),
    path("password/reset/", passwords.request_password_reset, name="account_reset_password"),
    path("password/new/<str:key>/", passwords.set_new_password, name="new_password"),
    path("data/", personal_data.manage_personal_data, name="personal_data"),
    path("data/export/", personal_data.export_personal_data, name="export_personal_data"),
]
member_patterns = [
    path("", users.list_members, name="members"),
    path("<int:pk>/", users.show_member, name="member"),
    path("<int:pk>/role/", users.update_role, name="set_role"),
    path("<int:pk>/block/", users.update_block, {"blocked": True}, name="block"),
    path("<int:pk>/unblock/", users.update_block, {"blocked": False}, name="unblock"),
    path("invitations/", invitations.manage_invitations, name="invite"),
    path(
        "invitations/<int:pk>/withdraw/",
        invitations.withdraw_invitation,
        name="withdraw_invitation",
    ),
]

urlpatterns = [
    path("accounts/", include(account_patterns)),
    path("c/<str:slug>/people/", include(member_patterns)),
    path("people/", users.list_accounts, name="accounts"),
    path("people/<int:pk>/password/", passwords.create_reset_link, name="reset_link"),
    path("people/<int:pk>/promote/", users.update_site_admin, {"is_admin": True}, name="promote"),
    path("people/<int:pk>/demote/", users.update_site_admin, {"is_admin": False}, name="demote"),
    path("join/<str:token>/", invitations.join_collection, name="join"),
]
