"""The folder that `netgames reproduce` writes: figures, their data, the claims and one page."""

import base64
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from importlib import metadata, resources
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
import tomli_w

from ...agents.errors import InputError
from ...model.files import write_csv
from ...model.running.results import require_room
from .exhibits import Exhibit

_OURS = ("report.html", "claims.csv", "figures", "data", "experiments")


class Paper(NamedTuple):
    name: str
    """The model's name, and the stem of its experiment file."""
    title: str
    authors: str
    setting: str
    """The values that we chose, in words."""
    experiment: Mapping[str, Any]
    exhibits: Sequence[Exhibit]


def require_free(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that cannot be written, or in which the report would replace something."""
    require_room(folder, overwrite=True)
    if not overwrite and (taken := [name for name in _OURS if (folder / name).exists()]):
        raise InputError(
            f"{folder} already holds {taken[0]}. Choose another folder, or use --overwrite."
        )


def claims_table(papers: Sequence[Paper]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "paper": paper.name,
            "figure": exhibit.name,
            "result": claim.result,
            "claim": claim.statement,
            "relation": "at most" if claim.tolerance is None else "equals",
            "predicted": float(claim.predicted),
            "tolerance": claim.tolerance,
            "measured": float(claim.measured.value),
            "low": float(claim.measured.low),
            "high": float(claim.measured.high),
            "interval": claim.measured.basis,
            "verdict": claim.verdict,
        }
        for paper in papers
        for exhibit in paper.exhibits
        for claim in exhibit.claims
    )


def write(papers: Sequence[Paper], folder: Path, command: str, drawn: Callable[[], object]) -> None:
    """Nothing reaches `folder` until every file is ready. `drawn` is called after each figure."""
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "report")
        figures, data, experiments = (draft / name for name in ("figures", "data", "experiments"))
        for subfolder in (figures, data, experiments):
            subfolder.mkdir(parents=True)
        for paper in papers:
            (experiments / f"{paper.name}.toml").write_text(
                tomli_w.dumps(paper.experiment), "utf-8"
            )
            for exhibit in paper.exhibits:
                exhibit.draw(figures)
                write_csv(exhibit.table(), data / f"{exhibit.name}.csv")
                drawn()
        claims = claims_table(papers)
        write_csv(claims, draft / "claims.csv")
        (draft / "report.html").write_text(_page(papers, claims, figures, command), "utf-8")
        shutil.copytree(draft, folder, dirs_exist_ok=True)


def tally(claims: pd.DataFrame) -> str:
    """Such as "30 confirmed, 1 inconclusive"."""
    return ", ".join(f"{count} {word}" for word, count in Counter(claims["verdict"]).most_common())


def _page(papers: Sequence[Paper], claims: pd.DataFrame, figures: Path, command: str) -> str:
    def embedded(exhibit: Exhibit) -> str:
        picture = (figures / f"{exhibit.name}.png").read_bytes()
        return "data:image/png;base64," + base64.b64encode(picture).decode()

    templates = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters["number"] = lambda value: f"{value:,.4g}".replace("-", "−")
    source = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    return templates.from_string(source).render(
        papers=papers,
        claims=list(claims.itertuples()),
        tally=tally(claims),
        embedded=embedded,
        command=command,
        version=metadata.version("netgames"),
    )
