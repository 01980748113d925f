"""The reference is current and whole, and the examples of the core's pages run as written."""

import inspect
import re

import pytest
from docs import make_reference


def test_the_reference_is_current():
    page = make_reference.PAGE.read_text(encoding="utf-8")
    is_current = page == make_reference.render()  # a diff of so long a page would take minutes
    assert is_current, "run `python docs/make_reference.py`"


def test_every_public_name_method_and_property_has_a_docstring():
    bare = []
    for name, thing in make_reference.public().items():
        if not make_reference.docstring(name, thing):
            bare.append(name)
        for key, member, text in make_reference.members(thing) if inspect.isclass(thing) else ():
            if not text and (inspect.isfunction(member) or isinstance(member, property)):
                bare.append(f"{name}.{key}")
    assert bare == []


@pytest.mark.parametrize("page", ["guide.md", "contacts.md", "migrating.md"])
def test_the_examples_run(page):
    text = make_reference.PAGE.with_name(page).read_text(encoding="utf-8")
    blocks = list(re.finditer(r"```python\n(.*?)```", text, re.S))
    assert blocks
    names = {"__name__": "__main__"}
    for block in blocks:
        padding = "\n" * text.count("\n", 0, block.start(1))  # so errors give the page's line
        exec(compile(padding + block[1], page, "exec"), names)
