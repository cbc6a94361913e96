"""A form's page is drawn just before the lock is taken to save it. Slow reading can be done then."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar
from weakref import WeakKeyDictionary

Subject = TypeVar("Subject", bound=Hashable)
Result = TypeVar("Result")


class Save:
    """One save, for as long as what it has read is still what is stored."""

    def __init__(self, changed_controls: Iterable[str]) -> None:
        self.changed_controls = set(changed_controls)

    @contextmanager
    def in_hand(self) -> Iterator[None]:
        token = save_in_hand.set(self)
        try:
            yield
        finally:
            save_in_hand.reset(token)


save_in_hand: ContextVar[Save | None] = ContextVar("save_in_hand", default=None)


def once_a_save(work: Callable[[Subject], Result]) -> Callable[[Subject], Result]:
    """Let a form that is being saved use what this returned while its page was drawn.

    The result is of what was stored before the save, so do not call it after writing.
    """
    remembering: WeakKeyDictionary[Save, Callable[[Subject], Result]] = WeakKeyDictionary()

    def recall(subject: Subject) -> Result:
        save = save_in_hand.get()
        return remembering.setdefault(save, cache(work))(subject) if save else work(subject)

    return recall
