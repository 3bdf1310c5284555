"""`sweep`: check every point of a study, run those that are missing, and write its tables."""

import math
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Event
from typing import Any

import pandas as pd
from tqdm.auto import tqdm

from ...agents.errors import InputError
from ..experiments.loading import Described
from ..experiments.saving import to_files
from ..running.threads import cores
from . import pools, store, tables
from .code import fingerprint
from .design import Design, Sampling
from .identity import manifest_of, require_same
from .job import Job, Outcome
from .study import Study, read_study
from .values import text_of

_TRIAL_SECONDS = 1.5  # a study that is over by then is quicker without workers


def sweep(
    experiment: Described = None,
    vary: Mapping[str, Any] | None = None,
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    sample: Sampling | None = None,
    samples: int | None = None,
    paired: bool | None = None,
    theory: bool | None = None,
    policy: bool | None = None,
    progress: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """Run an experiment at every point of a study, and give a row for each point.

    `experiment` may be a study file or a bundled study. `vary` gives each dotted key a list, or
    text such as "0.1:1:10" and "10:1000:5:log". `settings` are keys that every point shares.

    Points are stored in `out` as they finish, and the same call then does only what is missing.
    Without `out` nothing is kept. All cores are used, unless `workers` says how many or `scheduler`
    gives a Dask address, cluster or client. The results are the same whichever it is.
    """
    if "rng" in settings:  # Mesa's word for it
        settings["seed"] = settings.pop("rng")
    options = {"sample": sample, "samples": samples, "paired": paired, "theory": theory}
    study = read_study(experiment, vary, settings, policy=policy, **options)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out
        return run_study(study, Path(folder), workers, scheduler, progress, export=out is not None)


def run_study(
    study: Study,
    folder: Path,
    workers: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
    stop: Event | None = None,
    export: bool = True,
) -> pd.DataFrame:
    """Setting `stop` ends the study early, and the table then has points that are `pending`.

    The table's `attrs["reused"]` says how many points were already there.
    """
    if workers is not None and (not isinstance(workers, int) or not 1 <= workers <= 1024):
        raise InputError(f"workers: it must be from 1 to 1,024, and is {workers}.")
    if workers and scheduler is not None:
        raise InputError("workers: a cluster has its own. Give either workers or a scheduler.")
    stop = stop or Event()
    with store.claimed(folder), ExitStack() as stack:
        job, design, manifest, files = _prepare(study, folder, progress, stop)
        pool = None
        if scheduler is not None:
            from .cluster import cluster

            pool = stack.enter_context(cluster(job, scheduler))
        store.write_files(folder, manifest, files)
        points = stack.enter_context(store.opened(folder, create=True))
        points.plan(map(text_of, design))
        reused = design.size - points.count_missing()
        batches = (
            pools.dispatch(pool, points.missing(), stop)
            if pool
            else _run_locally(job, points, workers, stop)
        )
        with closing(batches), _bar("Running", design.size, reused, progress) as bar:  # pyright: ignore
            for outcomes in batches:
                points.add(outcomes)
                bar.update(len(outcomes))
        if export and not stop.is_set():
            table = tables.export(folder, points, manifest)
        else:
            table = tables.results(points, manifest)
    table.attrs["reused"] = reused
    return table


def _prepare(
    study: Study, folder: Path, progress: bool, stop: Event
) -> tuple[Job, Design, dict[str, Any], dict[str, bytes]]:
    """Check the folder and every point, and write nothing."""
    stored, experiment, options = store.read_manifest(folder), study.experiment, study.options
    if stored and experiment.seed is None:
        experiment = experiment.updated({"seed": stored["seed"]})
    job = Job(study, experiment.seeded())
    files = to_files(job.experiment, stand_in=fingerprint)
    if stored:  # before the points are checked too, which can take a while
        require_same(folder, stored, manifest_of(job, files))
    seed = job.experiment.seed or 0
    design = Design(options.vary, options.sample, options.samples, seed, job.is_whole)
    with ExitStack() as stack:
        earlier = stack.enter_context(store.opened(folder, create=True)) if stored else None
        bar = stack.enter_context(_bar("Checking", design.size, 0, progress, leave=False, delay=1))
        for point in design:
            if stop.is_set():
                raise KeyboardInterrupt
            job.check(point, thoroughly=not (earlier and earlier.has(text_of(point))))
            bar.update()
    manifest = manifest_of(job, files)
    if stored:
        require_same(folder, stored, manifest)
        manifest["inputs"] = stored["inputs"] | manifest["inputs"]
    files |= {f"inputs/varied/{s.digest[:8]}-{s.name}": s.content for s in job.files.values()}
    return job, design, manifest, files


def _run_locally(
    job: Job, points: store.Store, workers: int | None, stop: Event
) -> Iterator[list[Outcome]]:
    count = workers or cores()
    if count == 1:
        yield from pools.run_here(job, points.missing(), 1, stop, math.inf)
        return
    tried = set()
    if workers is None:
        for outcomes in pools.run_here(job, points.missing(), count, stop, _TRIAL_SECONDS):
            tried.update(outcome.point for outcome in outcomes if outcome.status == "failed")
            yield outcomes
    if (left := points.count_missing() - len(tried)) and not stop.is_set():
        with closing(pools.Processes(job, min(count, left), max(count // left, 1))) as pool:
            yield from pools.dispatch(pool, (p for p in points.missing() if p not in tried), stop)


def _bar(label: str, total: int, done: int, shown: bool, **options: Any) -> Any:
    """A log file, unlike a terminal or a notebook, keeps every redrawing, so it gets few."""
    live = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(
        desc=label,
        total=total,
        initial=done,
        disable=not shown,
        mininterval=0.1 if live else 10,
        miniters=0,
        smoothing=0,
        bar_format="{desc} {bar} {n:,}/{total:,} points, {elapsed} so far, {remaining} left",
        **options,
    )
