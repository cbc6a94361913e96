from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from stimuli.models import Collection
from surveys.admin.design.gold import gold_tasks
from surveys.admin.design.itemform import ItemForm
from surveys.admin.design.pages import at_block
from surveys.admin.parts import StudyPartAdmin, change_url
from surveys.draft.passages import is_private
from surveys.models import Item


def _following(item: Item) -> Item | None:
    ids = list(item.block.items.values_list("pk", flat=True))
    return Item.objects.filter(pk__in=ids[ids.index(item.pk) + 1 :][:1]).first()


@admin.register(Item)
class ItemAdmin(StudyPartAdmin):
    form = ItemForm
    fields = ("key", "item_set")
    change_form_template = "admin/study/design/item.html"

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form = super().get_form(request, obj, change, **options)
        form.only_question = request.GET.get("question", "")
        return form

    def page_context(self, request: HttpRequest, form: Any) -> dict[str, Any]:
        item = form.instance
        return {
            **form.cards(),
            "has_gold": item.pk and gold_tasks(item.block),
            "following": item.pk and _following(item),
            "has_material": item.pk
            and Collection.objects.visible_to(request.user).filter(pk=item.passage.collection_id).exists(),
            "is_shared": item.pk and not is_private(item.passage, form.study, item),
        }

    def save_row(self, row: Item, form: Any) -> None:
        form.save_item()

    def return_url(self, request: HttpRequest, row: Item) -> str:
        return at_block(request, row.block)

    def next_url(self, request: HttpRequest, row: Item, added: bool) -> str:
        if request.POST.get("then") == "next" and (following := _following(row)):
            return change_url(following)
        return super().next_url(request, row, added)
