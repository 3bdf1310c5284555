"""What makes two studies the same one, so that the points of one can stand for the other's."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ..experiments.keys import flatten
from .code import fingerprint, their_kinds
from .job import VERSION, Job
from .store import digest
from .values import text_of


def manifest_of(job: Job, files: Mapping[str, bytes]) -> dict[str, Any]:
    """`files` are those that repeat the job's experiment."""
    options = job.study.options
    settings = flatten(tomllib.loads(files["experiment.toml"].decode()))
    settings.pop("description", None)
    inputs = {name: digest(content) for name, content in files.items() if name != "experiment.toml"}
    inputs |= {
        f'The code of "{name}"': fingerprint(kind) for name, kind in their_kinds(job).items()
    }
    return {
        "netgames": VERSION,
        "model": job.experiment.model,
        "seed": job.experiment.seed,
        "keys": list(options.vary),
        "paired": options.paired,
        "theory": options.theory,
        "policy": options.policy,
        "plot": options.plot,
        # Long lists, such as a matrix of probabilities, are in experiment.toml.
        "settings": {key: _brief(text_of(value)) for key, value in settings.items()},
        "inputs": inputs | {name: source.digest for name, source in job.files.items()},
    }


def require_same(folder: Path, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """Refuse to mix points from different experiments, input files or versions."""
    for name, content in wanted["inputs"].items():
        if stored["inputs"].get(name, content) != content:
            raise InputError(
                f"{Path(name).name} has changed since the study in {folder} began. Put it back "
                "as it was, or choose another folder."
            )
    theirs, ours = _facts(stored), _facts(wanted)
    for name in ours | theirs:
        if theirs.get(name) != ours.get(name):
            raise InputError(
                f"{folder} holds a different study: {name} is {theirs.get(name, 'not set')} there, "
                f"and {ours.get(name, 'not set')} here. Choose another folder."
            )


def _facts(manifest: Mapping[str, Any]) -> dict[str, str]:
    keys = manifest["keys"]
    return {
        "the version of netgames": manifest["netgames"],
        "what varies": ", ".join(sorted(keys)),
        **{name: text_of(manifest[name]) for name in ("paired", "theory", "policy")},
        **{key: value for key, value in manifest["settings"].items() if key not in keys},
    }


def _brief(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:40]}… (SHA-256 {digest(text.encode())[:32]})"
