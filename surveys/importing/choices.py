from dataclasses import dataclass, field


@dataclass
class ImportChoices:
    """What the researcher says a file's names mean. The file's `reading` holds how it is to be read."""

    # By field. A * in both stands for the same text, and an empty column means that none fills the field.
    columns: dict[str, str] = field(default_factory=dict)
    # What the study calls each of the file's groups, items, phases and answers. Items may have a * in both.
    groups: dict[str, str] = field(default_factory=dict)
    items: dict[str, str] = field(default_factory=dict)
    phases: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    # Everyone's group, for a file that has no such column.
    group: str = ""
    # "codes" or "labels", for cells that could be either. A tool may also suggest "likely labels".
    values: str = ""
    # Whether to leave out the columns and items that match nothing.
    ignore_others: bool = False
