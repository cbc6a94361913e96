from typing import Any

from axes.backends import AxesStandaloneBackend


class Throttle(AxesStandaloneBackend):
    def authenticate(self, request: Any, *args: Any, **credentials: Any) -> None:
        # Code that checks a password has no request, and django-axes would refuse it.
        if request is not None:
            super().authenticate(request, *args, **credentials)
