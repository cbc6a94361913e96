from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.db import models

from analysis.languages import normal_tag


class ShapedField(models.JSONField):
    """A JSON list or object that must fit a type, as it can be typed into a study file or into admin."""

    def __init__(self, *args: Any, shape: object = object, **options: Any) -> None:
        self.shape = shape
        super().__init__(*args, **{"blank": True, **options})

    def clean(self, value: object, model_instance: models.Model | None) -> object:
        try:
            msgspec.convert(value, self.shape)
        except msgspec.ValidationError as error:
            raise ValidationError(f"{error}.".replace("`", "")) from error
        return super().clean(value, model_instance)

    def save_form_data(self, instance: models.Model, data: object) -> None:
        super().save_form_data(instance, data or self.get_default())


class NamerField(models.PositiveBigIntegerField):
    """A user's ID that outlives the user. Unless it is given, it is the row's first owner's, or 0."""

    def pre_save(self, model_instance: models.Model, add: bool) -> int:
        if getattr(model_instance, self.attname) is None:
            setattr(model_instance, self.attname, model_instance.serializable_value("owner") or 0)
        return getattr(model_instance, self.attname)


def clean_language(text: str) -> str:
    try:
        return normal_tag(text)
    except ValueError:
        raise ValidationError("Use a language tag such as en, ar, pt-BR or zho_Hans.") from None


class LanguageField(models.CharField):
    """A language tag, which validation puts in its usual spelling."""

    def to_python(self, value: object) -> str:
        return clean_language(super().to_python(value) or "")
