"""The reference is current and whole, links work, and the core's examples run as written."""

import inspect
import re

import pytest
from docs import make_reference

PAGES = sorted(make_reference.PAGE.parent.glob("*.md"))
README = make_reference.PAGE.parents[1] / "README.md"


def test_the_reference_is_current():
    page = make_reference.PAGE.read_text(encoding="utf-8")
    is_current = page == make_reference.render()  # a diff of so long a page would take minutes
    assert is_current, "run `python docs/make_reference.py`"


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", prose_of(target), re.M)
    return anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`]*`", "", prose_of(page)))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"](docs/{page.name}) |" not in prose_of(README)] == []


def test_every_public_name_method_and_property_has_a_docstring():
    bare = []
    for name, thing in make_reference.public().items():
        if not make_reference.docstring(name, thing):
            bare.append(name)
        for key, member, text in make_reference.members(thing) if inspect.isclass(thing) else ():
            if not text and (inspect.isfunction(member) or isinstance(member, property)):
                bare.append(f"{name}.{key}")
    assert bare == []


@pytest.mark.parametrize(
    "page", ["guide.md", "contacts.md", "queries.md", "characters.md", "migrating.md"]
)
def test_the_examples_run(page):
    text = make_reference.PAGE.with_name(page).read_text(encoding="utf-8")
    blocks = list(re.finditer(r"```python\n(.*?)```", text, re.S))
    assert blocks
    names = {"__name__": "__main__"}
    for block in blocks:
        padding = "\n" * text.count("\n", 0, block.start(1))  # so errors give the page's line
        exec(compile(padding + block[1], page, "exec"), names)
