"""A design as any group sees it, from any page. Nothing is stored."""

import re
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse

from analysis.spec.design import Design, Page, Value
from surveys.participant.endings import ending_html
from surveys.participant.pages import PageForm, page_numbers, render
from surveys.participant.replies import go_to, reply
from surveys.participant.scripts import live_call
from surveys.participant.variations import variation
from surveys.tasks import task_kinds
from surveys.versions.completing import completed


def preview(request: HttpRequest, design: Design, back_url: str) -> HttpResponse:
    """Reads `group` and `page` from the query. Page 0 is consent, and the ending comes last."""
    group = next(
        (group for group in design.groups if group.key == request.GET.get("group")), design.groups[0]
    )
    order = group.page_order
    numbers = {str(number): number for number in range(len(order) + 2)}
    number = numbers.get(request.GET.get("page", ""), 0)
    pages = [design.pages[index] for index in order]
    names = ["Consent", *(f"{page.item or page.block}: {page.stage}" for page in pages), "Finished"]
    bar = {"groups": design.groups, "group": group.key, "pages": names, "page": number, "back_url": back_url}
    if 0 < number <= len(order):
        design = completed(design, [order[number - 1]])
        if "ask" in request.GET:
            return live_call(request, design.pages[order[number - 1]])
    data = request.POST if request.method == "POST" else None
    onward = go_to("?" + urlencode({"group": group.key, "page": number + 1}))

    if number == 0:
        return reply(render("consent", design, {"preview": bar})) if data is None else onward
    if number > len(order):
        return reply(ending_html(design, "complete", debrief=design.debrief, preview=bar))
    index = order[number - 1]
    shown = tuple(range(len(design.pages[index].questions)))
    varied = variation(design, order, index, 0, lambda: _carried(request))
    form = PageForm(design, index, shown, False, varied)
    if data is not None and (answers := form.answers(data)) is not None:
        carried = {**_carried(request), **answers}.items()
        item = f"{design.pages[index].item}_"
        codes = {name: value for name, value in carried if name.startswith(item) and type(value) is int}
        return (
            go_to(f"{onward['Location']}&{urlencode(codes)}")
            if codes and _is_recalled(pages, number)
            else onward
        )
    script = {"url": "?" + urlencode({"group": group.key, "page": number})}
    return reply(form.html(page_numbers(design, order, number - 1), 0, data, script, preview=bar))


def _is_recalled(pages: list[Page], number: int) -> bool:
    later = (page.task for page in pages[number:] if page.item == pages[number - 1].item)
    return any(task and task_kinds()[task.kind].recalls(task.data) for task in later)


def _carried(request: HttpRequest) -> dict[str, Value]:
    """A page that depends on the item's earlier choices finds them in the query."""
    codes = ((name, str(code)) for name, code in request.GET.items())
    return {name: int(code) for name, code in codes if re.fullmatch("-?[0-9]{1,9}", code)}
