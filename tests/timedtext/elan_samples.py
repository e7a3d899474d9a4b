"""ELAN files in Toolbox's layout, written and read by pympi."""

import pympi


def build_eaf(path, rows, names=("ref", "tx", "ft"), media=()):
    """Write `rows` of speaker, start and end milliseconds, text and translation to `path`.

    Each speaker has a chain of three tiers with `names`. `media` has names, types and origins.
    """
    eaf = pympi.Eaf()
    eaf.remove_tier("default")
    for name, mime_type, origin in media:
        eaf.add_linked_file(f"./{name}", f"./{name}", mime_type, str(origin))
    eaf.add_language("eng", lang_label="English")
    eaf.add_language("ces", lang_label="Czech")
    eaf.add_linguistic_type(names[0])
    for name in names[1:]:
        eaf.add_linguistic_type(name, "Symbolic_Association", False)
    for number, (speaker, start, end, text, translation) in enumerate(rows, 1):
        reference, speech, free = (f"{name}@{speaker}" for name in names)
        if reference not in eaf.tiers:
            eaf.add_tier(reference, names[0], part=speaker)
            eaf.add_tier(speech, names[1], reference, part=speaker, ann="TR", language="eng")
            eaf.add_tier(free, names[2], speech, part=speaker, ann="TL", language="ces")
        eaf.add_annotation(reference, start, end, f"tape.{number:03}")
        eaf.tiers[speech][1][f"t{number}"] = (f"a{eaf.maxaid}", text, None, None)
        if translation:
            eaf.tiers[free][1][f"f{number}"] = (f"t{number}", translation, None, None)
    eaf.to_file(str(path))
    return path


def load_eaf(path):
    return pympi.Eaf(str(path), suppress_version_warning=True)


def get_tier_rows(eaf, name):
    """Return the start, end and text of each annotation. A reference has its ancestor's times."""

    def get_span(annotation_id):
        aligned, references = eaf.tiers[eaf.annotations[annotation_id]][:2]
        if annotation_id in references:
            return get_span(references[annotation_id][0])
        return tuple(eaf.timeslots[slot] for slot in aligned[annotation_id][:2])

    aligned, references = eaf.tiers[name][:2]
    texts = {key: row[2] for key, row in aligned.items()}
    texts |= {key: row[1] for key, row in references.items()}
    return [(*get_span(key), text or "") for key, text in texts.items()]
