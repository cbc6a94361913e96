"""What is guessed about files of stimuli. Each is a menu in admin and an option of `import_stimuli`."""

from analysis.tables import Setting

FORMAT = Setting(
    "format",
    "Holds",
    {
        "table": "a table",
        "appraise": "scores exported from Appraise",
        "xml": "a test set in WMT's XML",
        "source": "source segments",
        "reference": "reference segments",
        "translation": "a system's output",
        "documents": "each segment's domain and document",
        "scores": "a block of scores for each system",
        "tags": "the output's word tags",
        "source_tags": "the source's word tags",
        "alignments": "word alignments",
        "aligned": "lines of sl:, tl: and al:",
        "nothing": "nothing to import",
    },
)
SCALE = Setting(
    "scale", "Its scores are for", {"adequacy": "adequacy", "fluency": "fluency", "none": "neither"}
)
NUMBERING = Setting(
    "numbering",
    "Segments are numbered",
    {
        "0": "from 0",
        "1": "from 1",
        "after-canary": "from 0, after a first line that is skipped",
        "document-0": "from 0 in each document",
        "document-1": "from 1 in each document",
    },
)
SPAN_ENDS = Setting(
    "span_ends",
    "Ends of error spans",
    {
        "exclusive": "exclusive",
        "inclusive": "inclusive",
        "exclusive-utf16": "exclusive, in UTF-16",
        "inclusive-utf16": "inclusive, in UTF-16",
    },
)
SETTINGS = (FORMAT, SCALE, NUMBERING, SPAN_ENDS)
