from django.core.validators import RegexValidator
from django.db import models

from stimuli.access import Shared

language_tag = RegexValidator(
    r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*\Z", "Use a language tag such as en, ar or pt-BR."
)


class Collection(Shared):
    name = models.CharField(max_length=200, unique=True)
    provenance = models.TextField(blank=True, help_text="Where the texts and scores come from.")
    licence = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Passage(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="passages")
    key = models.CharField("name", max_length=200)
    source = models.TextField(blank=True, help_text="The original text, one segment a line.")
    reference = models.TextField(blank=True, help_text="A human translation, one segment a line.")
    context = models.TextField(blank=True, help_text="Background that a page may show above the texts.")
    source_language = models.CharField(max_length=35, blank=True, validators=[language_tag])
    target_language = models.CharField(max_length=35, blank=True, validators=[language_tag])

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["collection", "key"], name="passage_key")]

    def __str__(self) -> str:
        return self.key


class Translation(models.Model):
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="translations")
    system = models.CharField(max_length=200, help_text="What produced it. Participants never see this.")
    text = models.TextField(blank=True, help_text="One segment a line.")
    label = models.CharField(max_length=50, blank=True, help_text="Its kind. Participants never see this.")
    scores = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["passage", "system"], name="translation_system")]

    def __str__(self) -> str:
        return f"{self.system} ({self.label})" if self.label else self.system
