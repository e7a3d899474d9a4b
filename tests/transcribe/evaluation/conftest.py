import pytest
from django.core.files.uploadedfile import SimpleUploadedFile


class EvaluationClient:
    """Calls a collection's test set endpoints as its admin. Paths are relative to `api_url`."""

    def __init__(self, client, collection):
        self.client = client
        self.api_url = f"/api/collections/{collection.slug}/tests/"
        self.page_url = f"/c/{collection.slug}/tests/"

    def get_json(self, path, **query):
        return self.client.get(self.api_url + path, query).json()

    def get_leaderboard(self, test_set_id, **query):
        return self.get_json(f"{test_set_id}/leaderboard/", **query)

    def get_page_html(self, path):
        return self.client.get(self.page_url + path).text

    def download_file(self, path, **query):
        return self.client.get(self.api_url + path, query).getvalue()

    def post_json(self, path, **body):
        return self.client.post(self.api_url + path, body, "application/json")

    def upload_file(self, path, filename, content, **fields):
        data = content if isinstance(content, bytes) else content.encode()
        file = SimpleUploadedFile(filename, data)
        return self.client.post(self.api_url + path, {"file": file, **fields})

    def freeze_test_set(self):
        """Return the response body: the new version, or an error."""
        return self.post_json("", name="Frozen").json()

    def import_test_set(self, table):
        """Return the id of the new test set."""
        return self.upload_file("import/", "set.tsv", table, name="Imported").json()["id"]

    def submit_system(self, test_set_id, name, table):
        """Return the id of the new submission."""
        path = f"{test_set_id}/systems/"
        return self.upload_file(path, "hypotheses.tsv", table, system=name).json()["id"]


@pytest.fixture
def evaluation_client(owner_client, collection):
    return EvaluationClient(owner_client, collection)
