from axes.backends import AxesStandaloneBackend
from django.http import HttpRequest


class Throttle(AxesStandaloneBackend):
    def authenticate(self, request: HttpRequest | None, *args: object, **credentials: object) -> None:
        # Code that checks a password has no request, and django-axes would refuse it.
        if request is not None:
            super().authenticate(request, *args, **credentials)
