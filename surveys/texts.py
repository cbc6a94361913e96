"""Researchers' texts as HTML: Markdown with no raw HTML and no images, and a few placeholders."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from django.utils.html import escape
from django.utils.safestring import SafeString

from analysis.caching import WORKED_OUT

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.renderer import RendererHTML
    from markdown_it.token import Token
    from markdown_it.utils import EnvType, OptionsDict

PLACEHOLDERS = {
    "item_number": "how many of the block's items the participant has reached, this one included",
    "item_count": "how many of the block's items they get",
    "bonus": "the bonus that they have earned, at an ending",
    "contact": "the study's contact",
}
PLACEHOLDER = re.compile(r"\{(" + "|".join(PLACEHOLDERS) + r")\}")


def _link_to_new_tab(
    renderer: "RendererHTML", tokens: Sequence["Token"], index: int, options: "OptionsDict", env: "EnvType"
) -> str:
    tokens[index].attrs.update(target="_blank", rel="noopener noreferrer")
    return renderer.renderToken(tokens, index, options, env)


@functools.cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # An image would be fetched from another host, which would learn the participant's address.
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")
    parser.add_render_rule("link_open", _link_to_new_tab)
    return parser


@WORKED_OUT.keep
def block_html(text: str) -> SafeString:
    return SafeString(_markdown().render(text))


@WORKED_OUT.keep
def inline_html(text: str) -> SafeString:
    return SafeString(_markdown().renderInline(text))


def fill_placeholders(html: str, values: Mapping[str, object]) -> SafeString:
    return SafeString(PLACEHOLDER.sub(lambda name: escape(values.get(name[1], "")), html))
