"""Tables as LaTeX that compiles whatever their texts hold and however large they are."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

Row = Sequence[str]
# Each cell as its lines of LaTeX.
EscapedRow = list[list[str]]

PREAMBLE = r"\usepackage[T1]{fontenc}\usepackage{booktabs,graphicx}"
LINES_ON_A_PAGE, NUMBER_COLUMNS_ON_A_PAGE, LONGEST_LINE = 40, 10, 60
GREEK = "alpha beta gamma delta varepsilon eta theta kappa lambda mu pi rho sigma tau phi chi omega Delta"
SYMBOLS = {"±": r"\pm", "∞": r"\infty", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "−": "-", "′": "'", "²": "^2"}
ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{sign: f"${sign}$" for sign in "<>|"},
        **{sign: f"${command}$" for sign, command in SYMBOLS.items()},
        **{sign: f"$\\{name}$" for sign, name in zip("αβγδεηθκλμπρστφχωΔ", GREEK.split(), strict=True)},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        '"': r"\textquotedbl{}",
        # After a row's end, LaTeX would take these for its options.
        "[": "{[}",
        "*": "{*}",
    }
)
# What pdfLaTeX can set only if the document has loaded a font encoding for it.
FOREIGN = re.compile(r"[^ -ž–—‘’“”…]|[ĦħĸĿŀŉŦŧ]")
# XeLaTeX and LuaLaTeX take any character. Where pdfLaTeX would stop, this prints the code point.
GUARD = (
    r"\protected\def\orcode#1#2{\ifdefined\Umathcode#1\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname#1\else[U+#2]\fi\fi}"
)


def table(caption: str, note: str, columns: Row, rows: Sequence[Row], text_columns: int) -> str:
    """Return a table as LaTeX. One that is too long or too wide for a page continues on further pages."""
    parts = []
    for chosen in _column_sets(len(columns), text_columns):
        head = _escaped(columns, chosen)
        for page in _pages([_escaped(row, chosen) for row in rows]):
            parts.append(_float(caption, note, head, page, min(text_columns, len(chosen))))
    return f"% Needs {PREAMBLE}\n" + "\n\\clearpage\\addtocounter{table}{-1}\n".join(parts) + "\n"


def _column_sets(count: int, text_columns: int) -> Iterator[list[int]]:
    """Yield the columns for each page: all those of text, and as many of the others as fit."""
    for start in range(text_columns, max(count, text_columns + 1), NUMBER_COLUMNS_ON_A_PAGE):
        yield [*range(text_columns), *range(start, min(count, start + NUMBER_COLUMNS_ON_A_PAGE))]


def _escaped(row: Row, chosen: list[int]) -> EscapedRow:
    return [[_text(part) for line in row[index].split("\n") for part in _wrapped(line)] for index in chosen]


def _wrapped(line: str) -> list[str]:
    return textwrap.wrap(line, LONGEST_LINE) if len(line) > LONGEST_LINE else [line]


def _pages(rows: list[EscapedRow]) -> Iterator[list[EscapedRow]]:
    start, used = 0, 0
    for index, row in enumerate(rows):
        height = max(map(len, row))
        if used and used + height > LINES_ON_A_PAGE:
            yield rows[start:index]
            start, used = index, 0
        used += height
    yield rows[start:]


def _float(caption: str, note: str, head: EscapedRow, rows: list[EscapedRow], text_columns: int) -> str:
    aligns = "l" * text_columns + "r" * (len(head) - text_columns)
    first, *others = (" & ".join(map(_cell, row, aligns)) + r" \\" for row in (head, *rows))
    # The list of tables is read before the guard is defined.
    short = _text(FOREIGN.sub("?", textwrap.shorten(caption, 100, placeholder="...")))
    lines = [
        rf"\caption[{{{short}}}]{{{_text(textwrap.shorten(caption, 1000, placeholder='...'))}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{aligns}}}",
        *(r"\toprule", first, r"\midrule", *others, r"\bottomrule"),
        r"\end{tabular}}",
    ]
    if note.strip():
        lines.append(rf"\par\smallskip\footnotesize {_text(note)}")
    guard = GUARD if any(r"\orcode" in line for line in lines) else ""
    return "\n".join([r"\begin{table}[htbp]\centering\small" + guard, *lines, r"\end{table}"])


def _cell(lines: list[str], align: str) -> str:
    stacked = r" \\ ".join(lines)
    return (
        rf"\begin{{tabular}}[t]{{@{{}}{align}@{{}}}}{stacked}\end{{tabular}}" if len(lines) > 1 else stacked
    )


def _text(text: str) -> str:
    words = " ".join(unicodedata.normalize("NFC", text).split())
    escaped = "".join(filter(str.isprintable, words)).translate(ESCAPES)
    # A hyphen that starts a number is a minus sign.
    escaped = re.sub(r"(?<![\w$-])-(?=\.?\d)", "$-$", escaped)
    # TeX would join these pairs into other signs.
    escaped = re.sub(r"([-,'])(?=\1)", r"\1{}", escaped)
    return FOREIGN.sub(lambda found: rf"\orcode{{{found[0]}}}{{{ord(found[0]):04X}}}", escaped)
