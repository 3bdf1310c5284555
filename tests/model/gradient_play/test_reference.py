"""The reference page against the settings that the code accepts."""

import re
import tomllib
from pathlib import Path

import pytest

from netgames.agents.parts import Family
from netgames.model import Event, load
from netgames.model.experiments.inputs import PlayerTable
from netgames.model.files import ReadOptions
from netgames.model.gradient_play.experiment import PlayExperiment
from netgames.model.gradient_play.rounds import MEASURES

DOCS = Path(__file__).parents[3] / "docs"
PAGE = "".join(
    (DOCS / "reference" / name).read_text(encoding="utf-8")
    for name in ("experiments.md", "gradient-play.md")
)
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])
FAMILIES = {
    name: field.annotation
    for name, field in PlayExperiment.model_fields.items()
    if isinstance(field.annotation, type) and issubclass(field.annotation, Family)
}


def rows(section):
    lines = re.findall(r"^\|(.*)\|$", SECTIONS[section], re.MULTILINE)
    cells = [[cell.strip(" †‡") for cell in line.split("|")] for line in lines]
    return [row for row in cells if row[0] not in ("Kind", "Key", "---")]


def assert_documented(part, stated, besides=()):
    """`stated` has the text of each key's default."""
    fields = {
        f"`{name}`": field for name, field in part.model_fields.items() if name not in besides
    }
    assert stated.keys() == fields.keys(), part
    for key, field in fields.items():
        if field.is_required():
            assert stated[key] == "Required", key
        elif field.default is None:
            assert "`" not in stated[key] and stated[key] != "Required", key
        else:
            assert tomllib.loads(f"value = {stated[key].strip('`')}")["value"] == field.default, key


@pytest.mark.parametrize(
    ("section", "part"),
    [("Top level", PlayExperiment), ("players", PlayerTable), ("events", Event)],
)
def test_every_plain_key_is_there_with_its_default(section, part):
    assert_documented(part, {key: default for key, default, _ in rows(section)}, SECTIONS)


@pytest.mark.parametrize("section", FAMILIES)
def test_every_kind_is_there_with_its_keys_and_defaults(section):
    ours = {
        kind: part
        for kind, part in FAMILIES[section].kinds().items()
        if part.__module__.startswith("netgames.")
    }
    stated, kinds = {}, []
    for named, key, default, _ in rows(section):
        kinds = list(ours) if named == "All" else re.findall("`(.*?)`", named) or kinds
        for kind in kinds:
            stated.setdefault(kind, {}).update({key: default} if key else {})
    assert stated.keys() == ours.keys()
    assert f"The default kind is `{getattr(load(), section).kind}`" in SECTIONS[section]
    for kind, part in ours.items():
        options = ReadOptions.model_fields if issubclass(part, ReadOptions) else ()
        assert_documented(part, stated[kind], ("kind", *options))


def test_the_reading_options_and_the_columns_are_there():
    options = (DOCS / "how-to" / "own-data.md").read_text(encoding="utf-8").split("## Options")[1]
    assert all(f"`{name}`" in options for name in ReadOptions.model_fields)
    assert all(f"`{name}`" in SECTIONS["Results"] for name in MEASURES)


def test_the_example_of_a_users_rule_is_under_30_lines():
    page = (DOCS / "how-to" / "rules.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert "(Rule)" in example
    assert len(example.splitlines()) < 30
