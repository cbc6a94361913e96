from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.db import models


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
