"""A live study and its model, which every step changes alike."""

import sys
from contextlib import ExitStack

from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from analysis.report import Report
from surveys.exporting.bundle import export
from surveys.studyfile.loading import load
from tests.analysis.helpers import report_of
from tests.surveys.admin.pages import document
from tests.surveys.random_edits.edits import Inventor, removable_questions
from tests.surveys.random_edits.exports import check_tables
from tests.surveys.random_edits.history import History, Version
from tests.surveys.random_edits.model import FIRST_DRAFT, GROUPS, Place
from tests.surveys.random_edits.participants import PAGES, Taker
from tests.surveys.random_edits.researcher import OpenForm, Researcher
from tests.surveys.random_edits.results import check_report
from tests.surveys.random_edits.studyfile import as_document, meaning

CHANCE = st.randoms(use_true_random=True)
OF_OPTIONS = [
    "reorder",
    "reorder",
    "reword_option",
    "replace_option",
    "add_option",
    "remove_option",
    "recode",
]
CHANGES = [*OF_OPTIONS, "set_key", "set_key", "set_follow_up", "reword"]
RARER = ["drop_wording", "join_or_leave_scale", "change_kind"]
EDITS = [*CHANGES, *RARER, "rename", "rename", "swap", "add", "add", "delete"]
UNSEEN = ["reorder", "recode", "rename", "set_key"]


class LiveStudy(RuleBasedStateMachine):
    def __init__(self, client, owner, folder):
        super().__init__()
        self.undo = ExitStack()
        self.undo.enter_context(transaction.atomic())
        self.undo.callback(transaction.set_rollback, True)
        self.draft, self.history, self.folder = FIRST_DRAFT, History(), folder
        self.study = load(as_document(self.draft), owner=owner)
        self.researcher = Researcher(client, self.study, folder / "study.yaml")
        self.inventor = Inventor(self.history)
        self.takers, self.log = [], []

    @initialize(chance=CHANCE)
    def open_the_study(self, chance):
        self.publish("pool", by_command=False)
        self.take_part(chance)

    @rule(chance=CHANCE)
    def edit(self, chance):
        self._edit(chance)
        self._edit(chance)

    @rule(chance=CHANCE)
    def save_an_older_form(self, chance):
        """Other edits come between opening and saving. Most of them are to the same question."""
        older = self.draft
        change = self.inventor.change(chance.choice([*CHANGES, "rename"]), older, chance)
        if not change:
            return
        self.log.append(f"Typed {change}")
        form = OpenForm(self.researcher, older, change)
        for _ in range(chance.randint(1, 2)):
            kinds = [*CHANGES, "rename", "rename"]
            others = [self.inventor.change(chance.choice(kinds), self.draft, chance) for _ in range(6)]
            near = [each for each in others if each and _questions(each, older) & _questions(change, older)]
            self._change_in_admin(next(iter(near), others[0]))
        if not change.is_sensible_in(self.draft) or _copies_older_options(change, older, self.draft):
            return
        before, now, after = (
            _values(change, each) for each in (older, self.draft, change.made_to(self.draft))
        )
        must_refuse = now not in (before, after) or change.made_to(self.draft).lacks_a_needed_option()
        if form.save(insists=not must_refuse):
            assert not must_refuse
            self._expect(change.made_to(self.draft))
        else:
            assert must_refuse or _may_clash(change, older, self.draft), form.refusal
            self._expect(self.draft)

    @rule(chance=CHANCE)
    def edit_and_publish(self, chance):
        self._edit(chance)
        choice = chance.choice(["pool"] * 4 + ["correct"] * 3 + ["afresh"] * bool(self.history.pooled))
        self.publish(choice, by_command=chance.random() < 0.25)
        if chance.random() < 0.7:
            self.take_part(chance)

    @rule(chance=CHANCE)
    def publish_what_nobody_would_notice(self, chance):
        self.publish("pool", by_command=False)
        self.take_part(chance)
        for kind in chance.sample(UNSEEN, 2):
            self._change_in_admin(self.inventor.change(kind, self.draft, chance))
        self.publish(chance.choice(["pool", "correct"]), by_command=chance.random() < 0.25)

    def take_part(self, chance):
        """People come one for each group, so that it does not matter which group gets the first."""
        newcomers = [Taker(self.study, self.history.current) for _ in GROUPS]
        self.takers += sorted(newcomers, key=lambda taker: taker.person.group)
        self.history.people = [taker.person for taker in self.takers]
        for taker in self.takers:
            taker.go_on(chance, pages=chance.choice([0, 1, 2, *[len(PAGES)] * 4]))

    @rule()
    def read_the_results(self):
        bundle = self.folder / "bundle"
        export(self.study, bundle)
        check_tables(bundle, self.history)
        check_report(report_of(self.study), self.history)
        check_report(Report.from_bundle(bundle), self.history)

    def teardown(self):
        with self.undo:
            # pytest shows what was printed after a failure, which is in the last run.
            print("\nA run:", *self.log, sep="\n")
            if not sys.exception() and self.history.versions:
                self.read_the_results()

    def _edit(self, chance):
        self.make_edit(chance.choice(EDITS), chance, by_file=chance.random() < 0.3)

    def make_edit(self, kind, chance, by_file):
        if kind == "swap":
            for change in self.inventor.swap(self.draft, chance):
                self._change_in_admin(change)
        elif kind == "add":
            self._add_question(chance, by_file)
        elif kind == "delete" or (kind == "rename" and by_file):
            self._remove_question(chance, by_file, comes_back_renamed=kind == "rename")
        elif not by_file:
            self._change_in_admin(self.inventor.change(kind, self.draft, chance))
        else:
            change = self.inventor.change(kind, self.draft, chance, by_file)
            if change and not change.made_to(self.draft).lacks_a_needed_option():
                self._change_in_file(change.made_to(self.draft), change)

    def _add_question(self, chance, by_file):
        draft, name = self.inventor.with_new_question(self.draft, chance)
        if by_file:
            self._change_in_file(draft, f"add {name} as {draft[name]}")
        else:
            self.log.append(f"In admin: add {name} as {draft[name]}")
            self.researcher.add(draft[name])
            self._expect(draft)

    def _remove_question(self, chance, by_file, comes_back_renamed):
        if not (removable := removable_questions(self.draft)):
            return
        name = chance.choice(removable)
        if comes_back_renamed:
            self._change_in_file(
                self.inventor.with_question_renamed_in_a_file(self.draft, name), f"rename {name}"
            )
        elif by_file:
            self._change_in_file(self.draft.without(name), f"delete {name}")
        else:
            self.log.append(f"In admin: delete {name}")
            self.researcher.delete(self.draft[name])
            self._expect(self.draft.without(name))

    def _change_in_file(self, draft, what):
        self.log.append(f"By file: {what}")
        self.researcher.edit_file(draft)
        self._expect(draft)

    def _change_in_admin(self, change):
        if not change:
            return
        self.log.append(f"In admin: {change}")
        wanted, form = change.made_to(self.draft), OpenForm(self.researcher, self.draft, change)
        is_allowed = not wanted.lacks_a_needed_option()
        assert form.save(insists=is_allowed) == is_allowed, form.refusal
        self._expect(wanted if is_allowed else self.draft)

    def _expect(self, draft):
        self.draft = draft
        assert meaning(document(self.study)) == meaning(as_document(draft))

    def publish(self, choice, by_command):
        self.log.append(f"Publish: {choice}, by command: {by_command}")
        history = self.history
        publish = self.researcher.publish_by_command if by_command else self.researcher.publish_in_admin
        assert publish(choice) in (history.must_choose(self.draft), None)
        self.study.refresh_from_db()
        if choice == "correct":
            for person in history.pooled:
                person.take_keys_of(self.draft)
        number = self.study.current_version.number
        if number > len(history.versions):
            cohort = history.current.cohort + (choice == "afresh") if history.versions else 1
            history.versions.append(Version(number, cohort, self.draft))
        assert meaning(as_document(history.current.draft)) == meaning(as_document(self.draft))


def _questions(change, draft):
    after = change.fields.get("after")
    return {*draft.users(change.name), *([after.question] if after else [])}


def _values(change, draft):
    """What the change's fields hold. An inherited key counts, since admin may have written it out."""
    own = draft[change.name]
    return [getattr(draft.asked(change.name) if field == "right" else own, field) for field in change.fields]


def _copies_older_options(change, older, draft):
    """Whether it gives an item its own copy of options that have since become others."""
    name = change.name
    if not isinstance(name, Place) or "options" not in change.fields or draft[name].options:
        return False
    return set(older.asked(name).options) != set(draft.asked(name).options)


def _may_clash(change, older, draft):
    """Admin may ask for a second look at a pick whose words changed, and at options, codes and keys."""
    if after := change.fields.get("after"):
        before, now = older.asked(after.question), draft.asked(after.question)
        return (before.key, before.text, before.options) != (now.key, now.text, now.options)
    if not {"options", "codes", "right"} & change.fields.keys():
        return False
    before, now = older.asked(change.name), draft.asked(change.name)
    return (before.options, before.codes, before.right) != (now.options, now.codes, now.right)
