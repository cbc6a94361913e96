"""Which column fills which field."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from analysis.errors import InputError
from analysis.tables import Table, fold

Mapping = dict[str, list[str]]


class Field(NamedTuple):
    help: str
    names: str = ""  # the columns that it is guessed from, best first, after its own name
    several: bool = False


FIELDS = {
    "passage": Field("Its ID.", "passage_id seg_id segid segment_id sentence_id sid id item key"),
    "source": Field("The original text.", "source_text src original s"),
    "reference": Field("One column for each.", "reference_text ref human_translation", several=True),
    "translation": Field(
        "One column, or one for each system.",
        "translation_text mt machine_translation mt_output hypothesis hyp output target tgt",
        several=True,
    ),
    "system": Field("What produced the translation.", "system_name system_id sysid sys engine model"),
    "label": Field("The kind of translation."),
    "fluency": Field("One column, or one for each rater.", "fluency_raw fluency_score", several=True),
    "adequacy": Field("One column, or one for each rater.", "adequacy_raw adequacy_score", several=True),
    "fluency_z": Field("Worked out if there are raters."),
    "adequacy_z": Field("Worked out if there are raters."),
    "rater": Field("Where each row is one rater's.", "rater_id annotator annotator_id worker_id workerid"),
    "languages": Field("A pair such as cs-en.", "lp langpair lang_pair language_pair"),
    "source_language": Field("A tag such as cs.", "src_lang srclang source_lang"),
    "target_language": Field("A tag such as en.", "tgt_lang trg_lang trglang target_lang"),
    "document": Field("Neighbours share it.", "doc docid document_id doc_id"),
    "position": Field("The place in the document."),
    "context": Field("Background to the passage."),
    "category": Field("Of an MQM error."),
    "severity": Field("Of an MQM error."),
    "words": Field("The translation, tokenised.", "mt_tok"),
    "tags": Field("OK or BAD for words and gaps.", "word_tags mt_tags"),
    "source_words": Field("The source, tokenised.", "src_tok"),
    "source_tags": Field("OK or BAD for source words.", "src_tags"),
    "alignments": Field("Pairs such as 0-0 1-2.", "alignment"),
    "score": Field("Metrics, kept by column name.", several=True),
    "attribute": Field("Other facts about the translation.", several=True),
    "passage_attribute": Field("Other facts about the passage.", several=True),
}
TEXTS = ("source", "reference", "translation")


def parse_mapping(options: Iterable[str]) -> Mapping:
    """FIELD=COLUMN, which may be repeated. FIELD= leaves the field empty instead of guessed."""
    mapping: Mapping = {}
    for option in options:
        field, equals, column = option.partition("=")
        if not equals or (field := fold(field)) not in FIELDS:
            raise InputError(f"“{option}” is not FIELD=COLUMN. The fields are: {', '.join(FIELDS)}.")
        mapping.setdefault(field, []).extend([column.strip()] if column.strip() else [])
    return mapping


def find_columns(table: Table, field: str, names: list[str]) -> list[str]:
    columns: list[str] = []
    for name in names:
        if found := table.find(name):
            columns.append(found)
        elif matches := [column for column in table.columns if fnmatchcase(fold(column), fold(name))]:
            columns += matches
        else:
            table.require(name)
    if len(set(columns)) > 1 and not FIELDS[field].several:
        raise InputError(f"Only one column can be the {field}, but {' and '.join(columns)} are.")
    return list(dict.fromkeys(columns))
