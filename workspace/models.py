from django.conf import settings
from django.db import models


class Upload(models.Model):
    """A file that waits between its preview and its confirmation, where every web worker can reach it."""

    token = models.UUIDField(db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    field = models.CharField(max_length=50)
    name = models.CharField(max_length=255)
    created = models.DateTimeField(auto_now_add=True)
    claimed = models.BooleanField(default=False)
    data = models.BinaryField()

    class Meta:
        ordering = ["id"]
        default_permissions = ()
