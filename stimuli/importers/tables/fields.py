"""What a table of stimuli may hold."""

import re

from analysis.tables.formats.records import LIST_NAME
from workspace.matching import TableField

TEXTS = ("source", "reference", "translation")
USUAL = ("passage", *TEXTS, "system", "label", "fluency", "adequacy")
# Their columns are named after the field and the fact, as in attribute_genre.
ATTRIBUTES = ("attribute", "passage_attribute")


def _field(name: str, help: str, synonyms: str = "", *, repeatable: bool = False) -> TableField:
    return TableField(
        name,
        help,
        synonyms=synonyms.split(),
        pattern=re.compile(f"{name}_").match if name in ATTRIBUTES else None,
        repeatable=repeatable,
        shares=True,
        rare=name not in USUAL,
    )


FIELDS = (
    _field(
        "passage",
        "Its ID.",
        "passage_id globalsegid seg_id segid segment_id sentence_id sid id item key line_id",
    ),
    _field("source", "The original text.", "source_text source_segment src_text src original s"),
    _field(
        "reference",
        "One column for each.",
        "reference_text reference_segment ref_text ref human_translation",
        repeatable=True,
    ),
    _field(
        "translation",
        "One column, or one for each system.",
        "translation_text mt machine_translation mt_output hypothesis hypothesis_segment hyp output "
        "prediction pred target tgt tgt_text",
        repeatable=True,
    ),
    _field(
        "system",
        "What produced the translation.",
        f"system_name system_id sysid sys engine model {LIST_NAME}",
    ),
    _field("label", "The kind of translation."),
    _field("fluency", "One column, or one for each rater.", "fluency_raw fluency_score", repeatable=True),
    _field(
        "adequacy",
        "One column, or one for each rater.",
        "adequacy_raw adequacy_score esa_score",
        repeatable=True,
    ),
    _field("fluency_z", "Worked out if there are raters."),
    _field("adequacy_z", "Worked out if there are raters."),
    _field("rater", "Where each row is one rater's.", "rater_id annotator annotator_id worker_id workerid"),
    _field("languages", "A pair such as cs-en.", "lp langpair lang_pair language_pair langs"),
    _field("source_language", "A tag such as cs.", "src_lang srclang source_lang"),
    _field("target_language", "A tag such as en.", "tgt_lang trg_lang trglang target_lang"),
    _field("document", "Neighbours share it.", "doc docid document_id doc_id"),
    _field("position", "The place in the document.", "docsegid"),
    _field("context", "Background to the passage."),
    _field("category", "Of an MQM error."),
    _field("severity", "Of an MQM error."),
    _field("errors", "A JSON list of spans.", "error_spans spans esa_spans"),
    _field("words", "The translation, tokenised.", "mt_tok"),
    _field("tags", "OK or BAD for words and gaps.", "word_tags mt_tags"),
    _field("source_words", "The source, tokenised.", "src_tok"),
    _field("source_tags", "OK or BAD for source words.", "src_tags"),
    _field("alignments", "Pairs such as 0-0 1-2.", "alignment"),
    _field("score", "Metrics, kept by column name.", repeatable=True),
    _field("attribute", "Other facts about the translation.", repeatable=True),
    _field("passage_attribute", "Other facts about the passage.", repeatable=True),
)
