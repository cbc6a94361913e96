"""The manual's links lead somewhere, and its reference shows every command and option."""

import re

import pytest
from django.core.management import BaseCommand, get_commands, load_command_class

from tests.rig import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = {name: app for name, app in get_commands().items() if (ROOT / app).is_dir()}


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """Return the anchors that GitHub makes from the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)$", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def relative_links(page):
    links = re.findall(r'(?:\]\(|src=")([^)"\s]+)', prose(page))
    return [link for link in links if "://" not in link]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def options_of(command):
    parser = command.create_parser("trustsurvey", "")
    return {option for action in parser._actions for option in action.option_strings}


def reference_for(name):
    """Return the command's own section or else its paragraph, with the filters if it takes them."""
    page = prose(ROOT / "docs/reference/commands.md")
    sections = dict(re.findall(r"(?ms)^#+ (.+?)\n(.*?)(?=^#|\Z)", page))
    paragraphs = [paragraph for paragraph in page.split("\n\n") if f"`{name} " in paragraph]
    assert paragraphs, f"The reference does not show {name}."
    text = sections.get(name, paragraphs[0])
    return text + sections["Filters"] if "[FILTERS]" in text else text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_resolves(page):
    assert [link for link in relative_links(page) if not resolves(page, link)] == []


def test_the_index_links_to_every_page():
    index = ROOT / "docs/README.md"
    linked = {index.parent / link.partition("#")[0] for link in relative_links(index)}
    assert set(index.parent.rglob("*.md")) - linked == {index}


@pytest.mark.parametrize("name", sorted(COMMANDS))
def test_the_reference_shows_the_command_with_its_options(name):
    own_options = options_of(load_command_class(COMMANDS[name], name)) - options_of(BaseCommand())
    # The options for reading a table are shared, and described once.
    reference = reference_for(name) + (ROOT / "docs/reference/tables.md").read_text(encoding="utf-8")
    shown = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", reference))
    assert own_options - shown == set()
