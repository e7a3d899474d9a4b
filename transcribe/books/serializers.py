from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.books.forms import MAX_NAME_LENGTH
from transcribe.books.models import Page
from transcribe.core.api.serializers import ReadOnlyModelSerializer
from transcribe.model_registry.models import Book
from transcribe.search.text.serializers import ExcerptSerializer


class ReadableBookSerializer(ReadOnlyModelSerializer):
    is_open = serializers.BooleanField(help_text="Whether readers can read and search it.")
    page_count = serializers.IntegerField(allow_null=True, help_text="Null while it is closed.")

    class Meta:
        model = Book
        fields = ["id", "name", "words", "is_open", "page_count"]


@extend_schema_serializer(component_name="BookSettings")
class BookInputSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH, required=False)
    is_open = serializers.BooleanField(required=False)


@extend_schema_serializer(component_name="BookPage")
class BookPageSerializer(ReadOnlyModelSerializer):
    text = serializers.CharField(help_text="One paragraph per line.")

    class Meta:
        model = Page
        fields = ["number", "text"]


class BookHitSerializer(ExcerptSerializer):
    collection = serializers.CharField(source="book.collection.slug")
    book = serializers.IntegerField(source="book.pk")
    name = serializers.CharField(source="book.name")
    page = serializers.IntegerField(source="page_number")
    url = serializers.CharField(help_text="The book's page, at this passage.")
