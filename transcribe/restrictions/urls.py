from django.urls import path

from transcribe.restrictions import views

urlpatterns = [
    path("r/<int:pk>/restrictions/", views.manage_restrictions, name="restrictions"),
    path("r/<int:pk>/restrictions/<int:restriction>/lift/", views.remove_restriction, name="lift"),
    path(
        "r/<int:pk>/restrictions/<int:restriction>/end-date/",
        views.change_end_date,
        name="restriction_end_date",
    ),
    path("r/<int:pk>/withdraw/", views.withdraw_recording, name="withdraw_recording"),
]
