"""OpenAPI tags, which are the sections of the API reference."""

COLLECTIONS_TAG = "Collections and recordings"
RESTRICTIONS_TAG = "Restrictions"
JOBS_TAG = "Imports and jobs"
EDITS_TAG = "Edits"
DRAFTS_TAG = "Drafts"
NOTES_TAG = "Chapters and comments"
SEARCH_TAG = "Search"
FILES_TAG = "Files"
DICTIONARY_TAG = "Dictionary"
REVIEW_TAG = "Review and history"
USERS_TAG = "People and tokens"
TRAINING_TAG = "Training"
TEST_SETS_TAG = "Test sets"

ORDERED_TAGS = (
    COLLECTIONS_TAG,
    RESTRICTIONS_TAG,
    JOBS_TAG,
    EDITS_TAG,
    DRAFTS_TAG,
    NOTES_TAG,
    SEARCH_TAG,
    FILES_TAG,
    DICTIONARY_TAG,
    REVIEW_TAG,
    USERS_TAG,
    TRAINING_TAG,
    TEST_SETS_TAG,
)
