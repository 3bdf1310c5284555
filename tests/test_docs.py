"""Every example in the README and the docs runs, and every link between them leads somewhere.

In a page, `python` blocks run in order in one namespace, as do the lines of `sh` blocks that begin
with `netgames`. A block headed `# name.toml`, or marked `csv name.csv`, is saved under that name.
"""

import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

from netgames.apps.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@each_page
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setitem(sys.modules, "example", module := ModuleType("example"))  # for pickle
    for language, name, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if name or (name := "".join(re.findall(r"\A# (\S+\.toml)\n", text))):
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), vars(module))
        elif language == "sh":
            for command in re.findall(r"^netgames (.*)", text.replace("\\\n", ""), re.MULTILINE):
                with pytest.raises(SystemExit) as exit:
                    main(shlex.split(command, comments=True))
                assert not exit.value.code, command


@each_page
def test_the_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", _prose(page)):
        file = page.parent / target if target else page
        assert file.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", _prose(file), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def _prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))
