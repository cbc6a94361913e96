import atexit
import gc


def collect_garbage_rarely() -> None:
    """At Python's default, looking for garbage takes half the time of a page that loads a large draft."""
    gc.set_threshold(20_000, 5, 5)
    atexit.register(gc.freeze)  # Python would search all objects for garbage several times as it exits.
