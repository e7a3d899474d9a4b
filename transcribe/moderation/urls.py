from django.urls import include, path

from transcribe.moderation.views import history, review, spelling

collection_patterns = [
    path("review/", review.show_review_queue, name="review"),
    path("review/<int:pk>/approve/", review.approve_item, name="approve"),
    path("review/<int:pk>/decline/", review.decline_item, name="decline"),
    path("spelling/", spelling.change_spelling, name="spelling"),
    path("spelling/<int:pk>/undo/", spelling.undo_spelling_change, name="undo_spelling"),
    path("people/<int:pk>/undo/", history.undo_all_changes, name="undo_work"),
]

urlpatterns = [
    path("c/<str:slug>/", include(collection_patterns)),
    path("r/<int:pk>/history/", history.show_history, name="history"),
    path("r/<int:pk>/history/<int:revision>/undo/", history.undo_change, name="undo"),
    path("r/<int:pk>/lock/", history.set_lock, {"is_locked": True}, name="lock"),
    path("r/<int:pk>/unlock/", history.set_lock, {"is_locked": False}, name="unlock"),
    path("people/<int:pk>/", history.show_contributions, name="person"),
]
