from django.urls import include, path

from transcribe.members.api.invitations import InvitationAcceptanceViewSet, InvitationViewSet
from transcribe.members.api.profile import ProfileViewSet
from transcribe.members.api.users import AccountViewSet, MemberViewSet, PasswordResetLinkViewSet

collection_patterns = [
    path("people/", MemberViewSet.as_view({"get": "list"})),
    path("people/<int:pk>/", MemberViewSet.as_view({"get": "retrieve"})),
    path("people/<int:pk>/role/", MemberViewSet.as_view({"post": "update_role"})),
    path("people/<int:pk>/block/", MemberViewSet.as_view({"post": "block_user"})),
    path("people/<int:pk>/unblock/", MemberViewSet.as_view({"post": "unblock_user"})),
    path("invitations/", InvitationViewSet.as_view({"get": "list", "post": "create"})),
    path("invitations/<int:pk>/", InvitationViewSet.as_view({"delete": "destroy"})),
]

urlpatterns = [
    path("me/", ProfileViewSet.as_view({"get": "retrieve"})),
    path("me/export/", ProfileViewSet.as_view({"get": "export_data"})),
    path("me/delete/", ProfileViewSet.as_view({"post": "destroy"})),
    path("collections/<str:slug>/", include(collection_patterns)),
    path("join/<str:token>/", InvitationAcceptanceViewSet.as_view({"post": "create"})),
    path("people/", AccountViewSet.as_view({"get": "list"})),
    path("people/<int:pk>/promote/", AccountViewSet.as_view({"post": "promote_user"})),
    path("people/<int:pk>/demote/", AccountViewSet.as_view({"post": "demote_user"})),
    path("people/<int:pk>/password/", PasswordResetLinkViewSet.as_view({"post": "create"})),
]
