import pytest
from django.core.exceptions import ValidationError
from django.forms import modelform_factory

from stimuli.models import Translation


@pytest.mark.parametrize(
    "values",
    [
        {"scores": {"bleu": "high"}},
        {"errors": [{"start": 0}]},
        {"errors": [{"start": 1, "end": 9}]},
        {"word_tags": ["?"]},
    ],
)
def test_annotations_of_the_wrong_shape_or_outside_the_text_are_invalid(values):
    with pytest.raises(ValidationError):
        Translation(system="a", text="Short", **values).full_clean(exclude=["passage"])


def test_an_emptied_json_field_is_saved_empty_and_not_null():
    form = modelform_factory(Translation, fields=["scores"])(
        {"scores": ""}, instance=Translation(scores={"a": 1})
    )
    assert form.is_valid()
    assert form.instance.scores == {}
