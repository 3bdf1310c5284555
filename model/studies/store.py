"""A study's folder: what it is a study of, and a database of its finished points.

`study.json` and `points.sqlite` are the stored format. Every other file is made from them.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from operator import itemgetter
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...agents.errors import InputError
from ..files.atomic import atomic_path

FORMAT = 1
MANIFEST, DATABASE, LOCK = "study.json", "points.sqlite", ".study.lock"
_OURS = (DATABASE, "results.csv", "series.parquet", "figure.png", "experiment.toml", "inputs")
_FIELDS = (
    "netgames",
    "model",
    "seed",
    "keys",
    "paired",
    "theory",
    "policy",
    "plot",
    "settings",
    "inputs",
)
_PAGE = 1000

# A point is the JSON of its values, with sorted keys. `design` has those that were last asked for.
_TABLES = """
CREATE TABLE IF NOT EXISTS design (position INTEGER PRIMARY KEY, point TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS outcomes (
    point TEXT PRIMARY KEY, status TEXT, note TEXT, numbers TEXT, columns TEXT, series BLOB
);
"""
_JOINED = "FROM design LEFT JOIN outcomes USING (point)"
_MISSING = "(status IS NULL OR status = 'failed')"  # a failure may have been the machine's


def read_manifest(folder: Path) -> dict[str, Any] | None:
    if not (path := folder / MANIFEST).is_file():
        return None
    try:
        manifest = json.loads(path.read_bytes())
        if (stored := manifest["format"]) == FORMAT:
            itemgetter(*_FIELDS)(manifest)
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged, or was not written by netgames.") from None
    if stored != FORMAT:
        raise InputError(
            f"{path} has format {stored}, and this netgames reads {FORMAT}. Upgrade it."
        )
    return manifest


def write_files(folder: Path, manifest: dict[str, Any], files: dict[str, bytes]) -> None:
    """The manifest goes first, since it is what marks the other files as this study's."""
    text = json.dumps({"format": FORMAT} | manifest, indent=2, ensure_ascii=False) + "\n"
    for name, content in ({MANIFEST: text.encode()} | files).items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(path) as temporary:
                temporary.write_bytes(content)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Be the folder's only writer. If no study comes of it, it is left as it was found."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    lock = FileLock(folder / LOCK, timeout=0)  # the system frees it when its holder dies
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another study is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    try:
        taken = [name for name in _OURS if (folder / name).exists()]
        if taken and not (folder / MANIFEST).exists():
            raise InputError(f"{folder} holds {taken[0]} and is no study. Choose another folder.")
        for draft in ("results-*.csv", "series-*.parquet"):  # what a kill left half written
            for path in folder.glob("." + draft.replace("*", "[0-9a-f]" * 12)):
                path.unlink()
        yield
    finally:
        unused = not (folder / MANIFEST).exists()
        lock.release()
        with suppress(OSError):
            if unused:
                (folder / LOCK).unlink(missing_ok=True)
                for path in made:
                    path.rmdir()


class Store:
    """The points of a study. Each write is a transaction: a kill leaves all of it or none."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def plan(self, points: Iterable[str]) -> None:
        with self.connection:
            self.connection.execute("DELETE FROM design")
            self.connection.executemany("INSERT INTO design VALUES (?, ?)", enumerate(points))

    def add(self, outcomes: Iterable[Sequence[Any]]) -> None:
        rows = (
            (point, status, note, json.dumps(numbers), json.dumps(columns), series)
            for point, status, note, numbers, columns, series in outcomes
        )
        with self.connection:
            self.connection.executemany("REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?)", rows)

    def has(self, point: str) -> bool:
        query = f"SELECT 1 FROM outcomes WHERE point = ? AND NOT {_MISSING}"
        return bool(self.connection.execute(query, (point,)).fetchall())

    def count_missing(self) -> int:
        return self.connection.execute(f"SELECT count(*) {_JOINED} WHERE {_MISSING}").fetchone()[0]

    def missing(self) -> Iterator[str]:
        return (point for page in self.pages("point", _MISSING) for _, point in page)

    def pages(self, columns: str, where: str = "1", size: int = _PAGE) -> Iterator[list[Any]]:
        """Rows in order, each led by its position. No lock is held between two pages."""
        query = f"SELECT position, {columns} {_JOINED} WHERE position > ? AND {where}"
        last = -1
        while page := self.connection.execute(
            f"{query} ORDER BY position LIMIT {size}", (last,)
        ).fetchall():
            last = page[-1][0]
            yield page


@contextmanager
def opened(folder: Path, create: bool = False) -> Iterator[Store]:
    """SQLite's default journal, unlike its write-ahead log, works on a network disk."""
    path = folder / DATABASE
    if not create and not path.is_file():
        raise InputError(f"{folder} has no {DATABASE}, which holds the points of a study.")
    try:
        with closing(sqlite3.connect(path, timeout=600)) as connection:
            if create:
                connection.executescript(_TABLES)
            yield Store(connection)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"Cannot use {path}: {error}. If the disk is full, make room and run the study again. "
            "Finished points are kept."
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged ({error}). Remove it to start afresh.") from None
