"""An item's gold standard, made in its task's own editor."""

import json
from collections.abc import Mapping, Sequence

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect

from analysis.errors import InputError
from surveys.admin.frame import study_page
from surveys.admin.parts import change_url
from surveys.draft.rows import rows_of
from surveys.models import Block, Item, Study, Task
from surveys.plugins import Material
from surveys.tasks import task_kinds
from surveys.versions.freezing import material_of
from workspace.access import Role
from workspace.frame import AdminRequest, render
from workspace.saving.locking import one_save_at_a_time
from workspace.saving.merging import digest

SEEN = "_seen"
Entries = Sequence[Mapping[str, object]]


def gold_tasks(block: Block) -> list[Task]:
    kinds = [name for name, kind in task_kinds().items() if kind.has_gold]
    return list(Task.objects.filter(stage__block=block, kind__in=kinds))


def _materials(study: Study, item: Item, tasks: list[Task]) -> list[Material]:
    """Return the item's material in each condition that gets one of the tasks."""
    conditions = [task.condition for task in tasks]
    if None in conditions:  # a task for all conditions
        conditions = [*study.conditions.all()] or conditions
    return [material_of(item, condition) for condition in conditions]


def _digests(entries: Entries) -> set[str]:
    return {digest([json.dumps(entry, sort_keys=True)]) for entry in entries}


def _refuse_to_lose_unseen(stored: Entries, new: Entries, posted: QueryDict) -> None:
    """Raise if saving would replace or remove an entry that was saved after the page was drawn."""
    if SEEN in posted and _digests(stored) - _digests(new) - set(posted.getlist(SEEN)[0].split()):
        raise ValidationError(
            "While this page was open, someone else or another tab saved work that this would undo. "
            "Compare theirs with yours below, then do it again to replace theirs."
        )


@study_page("items/<int:item_id>/gold/", "gold", under="overview", get=Role.EDITOR)
def gold(request: AdminRequest, study: Study, item_id: int) -> HttpResponse:
    item = get_object_or_404(rows_of(study, Item), pk=item_id)
    tasks = gold_tasks(item.block)
    if not tasks:
        raise InputError("No task of this item's block has a gold standard.")
    task, errors = tasks[0], []
    kind = task_kinds()[task.kind]
    options = kind.checked_options(task.options)
    if request.method == "POST":
        try:
            with one_save_at_a_time():
                item = get_object_or_404(Item.objects.select_for_update(), pk=item.pk)
                entries = kind.read_gold(options, _materials(study, item, tasks), request.POST)
                _refuse_to_lose_unseen(item.gold.get(task.kind, []), entries, request.POST)
                item.gold[task.kind] = entries
                item.save(update_fields=["gold"])
        except ValidationError as error:
            errors = error.messages
        else:
            messages.success(request, "Saved. Once you publish, it counts for earlier participants too.")
            return redirect(request.path)
    query = request.GET.copy()
    query.update(request.POST)
    try:
        shown = kind.gold_page(options, _materials(study, item, tasks), query)
    except InputError as error:
        raise InputError(f"Task “{task}” in item “{item}” {error}.") from error
    return render(
        request,
        "admin/study/design/gold.html",
        title=f"Gold standard of item {item}",
        item_url=change_url(item),
        items=item.block.items.all(),
        item=item,
        task=shown,
        task_template=f"{kind.folder}/gold.html",
        task_errors=errors,
        posted=request.POST,
        seen=" ".join(_digests(item.gold.get(task.kind, []))),
    )
