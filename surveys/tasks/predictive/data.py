"""The shapes of the task's checked options and frozen data."""

from surveys.tasks.editor.data import EditorData, EditorOptions


class PredictiveOptions(EditorOptions):
    # How many short suggestions are shown at once.
    suggestions: int
    # Whether an engine offers the rest of the sentence.
    completion: bool
    # The seconds that a completion may take before the trial is flagged.
    patience: float


class PredictiveData(PredictiveOptions, EditorData):
    source_language: str
    # The JSON of the `SuggestionTable` in which short suggestions are looked up. Empty where none are shown.
    table: str
    # The text that simulated participants type.
    sample: str
