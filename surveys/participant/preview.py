"""A design as any group sees it, from any page. Nothing is stored."""

import re
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse

from analysis.spec.design import Answers, Design, Group, Page, Value
from surveys.participant.endings import ending_html
from surveys.participant.pages import PageForm, page_numbers, render
from surveys.participant.replies import go_to, reply
from surveys.participant.scripts import live_call
from surveys.participant.variations import variation
from surveys.tasks import task_kinds
from surveys.versions.completing import completed


def preview(request: HttpRequest, design: Design, back_url: str) -> HttpResponse:
    """Shows the `group` and `page` that the query names. Page 0 is consent, and the ending comes last."""
    groups = {group.key: group for group in design.groups}
    group = groups.get(request.GET.get("group", ""), design.groups[0])
    order = group.page_order
    numbers = {str(number): number for number in range(len(order) + 2)}
    number = numbers.get(request.GET.get("page", ""), 0)
    pages = [design.pages[index] for index in order]
    names = ["Consent", *(f"{page.item or page.block}: {page.stage}" for page in pages), "Finished"]
    bar = {"groups": design.groups, "group": group.key, "pages": names, "page": number, "back_url": back_url}
    data = request.POST if request.method == "POST" else None

    if number == 0:
        if data is None:
            return reply(render("consent", design, {"preview": bar}))
        return go_to(_address(group, 1))
    if number > len(order):
        return reply(ending_html(design, "complete", debrief=design.debrief, preview=bar))

    index = order[number - 1]
    design = completed(design, [index])
    page = design.pages[index]
    if "ask" in request.GET:
        return live_call(request, page)
    shown = tuple(range(len(page.questions)))
    varied = variation(design, order, index, 0, lambda: _carried(request))
    form = PageForm(design, index, shown, False, varied)
    answers = None if data is None else form.answers(data)
    if answers is None:
        script = {"url": _address(group, number)}
        return reply(form.html(page_numbers(design, order, number - 1), 0, data, script, preview=bar))
    onward = _address(group, number + 1)
    codes = _choices_about(page.item, {**_carried(request), **answers})
    if codes and _is_recalled(pages, number):
        onward += f"&{urlencode(codes)}"
    return go_to(onward)


def _address(group: Group, number: int) -> str:
    return "?" + urlencode({"group": group.key, "page": number})


def _choices_about(item: str, answers: Answers) -> dict[str, int]:
    return {name: code for name, code in answers.items() if name.startswith(f"{item}_") and type(code) is int}


def _is_recalled(pages: list[Page], number: int) -> bool:
    """Whether a later task on the same item depends on earlier answers."""
    later = (page.task for page in pages[number:] if page.item == pages[number - 1].item)
    return any(task and task_kinds()[task.kind].recalls(task.data) for task in later)


def _carried(request: HttpRequest) -> dict[str, Value]:
    """Returns the item's earlier choices, which a preview carries in the query since it stores nothing."""
    codes = ((name, str(code)) for name, code in request.GET.items())
    return {name: int(code) for name, code in codes if re.fullmatch("-?[0-9]{1,9}", code)}
