from django.db import models

from surveys.models.records import Participant


class Measured(models.Model):
    """The cached measures of one participant's trials. Deleting a row loses nothing but time."""

    participant = models.OneToOneField(Participant, models.CASCADE, primary_key=True, related_name="measured")
    # JSON, with each trial's values under a hash of all that they depend on.
    trials = models.TextField()
    # The other fields tell the background fill whom to skip. No reader trusts them.
    # A hash of the code and the newest version that it last saw, and how far the participant had come.
    filled_for = models.CharField(max_length=64, blank=True)
    filled_to = models.PositiveIntegerField(default=0)
    # Set if a measure could not be worked out.
    retry_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"measures of participant {self.pk}"
