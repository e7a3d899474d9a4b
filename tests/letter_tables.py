"""A collection whose language is a letter table, with tone marks and letters that are not Latin."""

from tests.factories import create_test_collection

TONAL_TABLE = """\
a a
á a
e e
ε ɛ
ə ə
i i
o o
ω ʊ
u u
k k
l l
m m
n n
ŋ n
ny ɲ
s s
y j
\u0301 -
\u0300 -
"""


def create_tonal_collection(name=None, letters=TONAL_TABLE):
    collection = create_test_collection(name, letters=letters, like="es")
    collection.language = "x-tone"
    collection.save()
    return collection
