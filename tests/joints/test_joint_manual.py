import re
from pathlib import Path


def test_the_example_in_the_manual_runs():
    page = (Path(__file__).parents[2] / "docs" / "joints.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), names)
    assert names["world"].joints == (names["shoulder"],)
