"""A minimal OpenDocument text with the elements that LibreOffice writes for an interview."""

import io
import zipfile

NAMESPACES = {
    "office": "office",
    "text": "text",
    "table": "table",
    "style": "style",
    "fo": "xsl-fo-compatible",
}
ODT_BODY = """
<text:tracked-changes><text:p>Deleted.</text:p></text:tracked-changes>
<text:p text:style-name="P1">Tape 7</text:p>
<text:h>Childhood</text:h>
<text:p><text:span text:style-name="T1">Ann:</text:span> Where<text:s text:c="999999999"/>were
you?<text:note><text:note-citation>1</text:note-citation>
<text:note-body><text:p>In 1950.</text:p></text:note-body></text:note></text:p>
<text:list><text:list-item><text:p>Tell me.<text:line-break/>Please.</text:p>
</text:list-item></text:list>
<table:table><table:table-row><table:table-cell><text:p>Jiří</text:p></table:table-cell>
<table:table-cell><text:p>At home.</text:p></table:table-cell></table:table-row></table:table>
"""


def build_odt_content(body):
    declarations = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in NAMESPACES.items()
    )
    return (
        f"<office:document-content {declarations}><office:automatic-styles>"
        '<style:style style:name="P1" style:family="paragraph" style:parent-style-name="Title"/>'
        '<style:style style:name="T1" style:family="text">'
        '<style:text-properties fo:font-weight="bold"/></style:style></office:automatic-styles>'
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )


def build_odt(content, kind="text"):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", f"application/vnd.oasis.opendocument.{kind}")
        archive.writestr("content.xml", content)
    return file.getvalue()
