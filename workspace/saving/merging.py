"""Merging three states of a form: what it showed, what was sent, and what it would show now."""

import hashlib
import json
from dataclasses import dataclass, field

import msgspec
from django.core import signing
from django.http import QueryDict

from workspace.saving.controls import DrawnForm, Field, Values


class ShownField(msgspec.Struct, array_like=True):
    title: str
    digests: dict[str, str]  # of each control's values, by its name
    options: dict[str, dict[str, str]]  # the words for each value, as in `Field.options`

    def differs(self, values: Values, names: list[str]) -> bool:
        return any(digest(values.get(name, [])) != self.digests.get(name, NOTHING) for name in names)


class Baseline(msgspec.Struct, array_like=True):
    """What a form showed. The page carries it, and sends it back."""

    number: int  # among the page's forms that edit
    fields: list[ShownField]

    @classmethod
    def of(cls, form: DrawnForm, number: int) -> "Baseline":
        fields = []
        for each in form.fields:
            digests = {name: digest(values) for name, values in each.values.items()}
            fields.append(ShownField(each.title, digests, each.options))
        return cls(number, fields)

    def packed(self) -> str:
        return signing.Signer(salt=__name__).sign_object(msgspec.to_builtins(self), compress=True)

    @classmethod
    def unpacked(cls, text: str) -> "Baseline":
        return msgspec.convert(signing.Signer(salt=__name__).unsign_object(text), cls)


@dataclass
class Clash:
    """A change that cannot be saved unseen. `stored` is None when its field is gone from the form."""

    title: str
    names: list[str]
    typed: str
    stored: str | None
    options_changed: bool = False
    is_beside_field: bool = False  # set once the page has a note there


@dataclass
class Merge:
    data: QueryDict  # what a page drawn now would send, after the same edits
    clashes: list[Clash] = field(default_factory=list)


def digest(values: list[str]) -> str:
    # Browsers send every line break as CR LF.
    plain = [value.replace("\r\n", "\n").replace("\r", "\n") for value in values]
    return hashlib.blake2b(json.dumps(plain).encode(), digest_size=8).hexdigest()


NOTHING = digest([])


def merge(baseline: Baseline, sent: QueryDict, now: DrawnForm) -> Merge:
    """Keep what was sent for the fields that the user changed, and take what is stored for the rest."""
    merged, typed = Merge(sent.copy()), dict(sent.lists())
    shown_by_name = {name: shown for shown in baseline.fields for name in shown.digests}
    remaining: set[str] = set()
    for stored in now.fields:
        known = [shown_by_name[name] for name in stored.values if name in shown_by_name]
        shown = known[0] if known else ShownField("", {}, {})
        names = list(dict.fromkeys([*stored.values, *shown.digests]))
        remaining.update(names)
        if shown.differs(typed, names):
            if not now.adds and (clash := _clash(shown, typed, stored, names)):
                merged.clashes.append(clash)
        elif shown.differs(stored.values, names):
            for name in names:
                merged.data.pop(name, None)
                if stored.values.get(name):
                    merged.data.setlist(name, stored.values[name])
    gone = [shown for shown in baseline.fields if remaining.isdisjoint(shown.digests)]
    merged.clashes += changes_to(gone, sent)
    return merged


def _clash(shown: ShownField, typed: Values, stored: Field, names: list[str]) -> Clash | None:
    """Return what stands against a field that the user changed, if anything does."""
    options_changed = _picks_have_moved(shown, typed, stored)
    agree = all(digest(typed.get(name, [])) == digest(stored.values.get(name, [])) for name in names)
    if not options_changed and (agree or not shown.differs(stored.values, names)):
        return None
    as_shown = Field(values={name: [] for name in names}, options=stored.options | shown.options)
    return Clash(
        stored.title, names, as_shown.in_words(typed), stored.in_words(stored.values), options_changed
    )


def _picks_have_moved(shown: ShownField, typed: Values, stored: Field) -> bool:
    """Tell whether something that the user picked, in a menu or a box, stands for something else by now."""
    for name, words in shown.options.items():
        picked = typed.get(name, []) if shown.differs(typed, [name]) else []
        words_now = stored.options.get(name, {})
        if any(value in words and words[value] != words_now.get(value) for value in picked):
            return True
    return False


def changes_to(gone: list[ShownField], sent: QueryDict) -> list[Clash]:
    """Return what the user changed in fields that no longer exist."""
    typed, changes = dict(sent.lists()), []
    for shown in gone:
        names = list(shown.digests)
        if shown.differs(typed, names):
            as_shown = Field(values={name: [] for name in names}, options=shown.options)
            changes.append(Clash(shown.title, names, as_shown.in_words(typed), None))
    return changes
