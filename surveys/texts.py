"""Researchers' texts as HTML: Markdown with no raw HTML and no images, and a few placeholders."""

import functools
import re
from collections.abc import Mapping
from typing import Any

from django.utils.html import escape
from django.utils.safestring import SafeString

PLACEHOLDERS = {
    "item_number": "how many of the block's items the participant has reached, this one included",
    "item_count": "how many of the block's items they get",
    "bonus": "the bonus that they have earned, at an ending",
    "contact": "the study's contact",
}
PLACEHOLDER = re.compile(r"\{(" + "|".join(PLACEHOLDERS) + r")\}")


@functools.cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    # An image would be fetched from another host, which would learn the participant's address.
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")

    def link_open(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        tokens[index].attrs.update(target="_blank", rel="noopener noreferrer")
        return renderer.renderToken(tokens, index, options, env)

    parser.add_render_rule("link_open", link_open)
    return parser


@functools.lru_cache(maxsize=1024)
def block_html(text: str) -> SafeString:
    return SafeString(_markdown().render(text))


@functools.lru_cache(maxsize=4096)
def inline_html(text: str) -> SafeString:
    return SafeString(_markdown().renderInline(text))


def fill_placeholders(html: str, values: Mapping[str, object]) -> SafeString:
    return SafeString(PLACEHOLDER.sub(lambda name: escape(values.get(name[1], "")), html))
