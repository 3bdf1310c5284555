"""Finding and parsing TOML files, the bundled ones included. Nothing heavy is imported here."""

import codecs
import difflib
import tomllib
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...data import FOLDER
from ..sources import Source


def bundled(collection: str = "experiments") -> dict[str, Path]:
    """The bundled files of a collection, by name."""
    return {path.stem: path for path in sorted((FOLDER / collection).glob("*.toml"))}


def locate(name: str | Path, collection: str = "experiments") -> Path:
    """The file that a path or a bundled name stands for. A results folder stands for its own."""
    path, known = Path(name), bundled(collection)
    if path.is_file():
        return path
    if str(name).lower() in known:
        return known[str(name).lower()]
    if (path / "experiment.toml").is_file():
        return path / "experiment.toml"
    close = difflib.get_close_matches(str(name), known, n=1)
    hint = f'Did you mean "{close[0]}"?' if close else "`netgames list` shows the bundled ones."
    raise InputError(f'There is no file or bundled experiment called "{name}". {hint}')


def parse(source: Source) -> dict[str, Any]:
    """The tables of a TOML file."""
    wide = source.content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # PowerShell's
    try:
        return tomllib.loads(source.content.decode("utf-16" if wide else "utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{source.name} is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{source.name} is nested too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        slashes = any(word in str(error) for word in ("\\", "hex value"))
        hint = " Write a path with / or in 'single quotes'." if slashes else ""
        raise InputError(f"{source.name} is not valid TOML: {error}.{hint}") from None
