"""Loading an edge list of 5 million rows, against `networkx.read_edgelist`, and then running it.

The other kinds of input are timed too, without a target.
"""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from .timing import Row, best_seconds, ratio_row, show

ROWS = 5_000_000
NODES = 500_000
ROUNDS = 20
# Each kind of file: its ids, and whether it has a column of weights.
FILES = {"integer ids": ("", False), "text ids and weights": ("player-", True)}


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        for kind, (prefix, weighted) in FILES.items():
            _alone(_write, path, prefix, weighted)
            ours, peak, counts = _alone(_load, path)
            theirs, their_peak, their_counts = _alone(_load_with_networkx, path)
            if counts != their_counts:
                raise AssertionError(f"netgames read {counts}, and networkx {their_counts}.")
            workload = f"{ROWS:,} rows, {kind}"
            yield ratio_row(f"Load {workload}", ours, {"networkx": theirs}, target=5)
            memory = f"{peak / 1e9:.2f} GB (networkx {their_peak / 1e9:.2f} GB)"
            yield Row(f"Peak memory of the process, {workload}", memory, "under 1 GB", peak < 1e9)
        seconds, rounds = _alone(_run, path)
        workload = f"Load the last file and play {ROUNDS} rounds"
        yield Row(workload, show(seconds), "runs", rounds == ROUNDS)
        yield from _other_inputs(Path(folder))


def _other_inputs(folder: Path) -> Iterator[Row]:
    import networkx as nx

    from netgames.model.files import read_network

    from .play import large_graph

    def row(name: str, source: Any, edges: int) -> Row:
        if read_network(source, directed=True).summary()["edges"] != edges:
            raise AssertionError(f"{name} was misread.")
        (seconds,) = best_seconds(partial(read_network, source), repeats=2)
        return Row(f"Load {name}, {edges:,} edges", show(seconds), "", None)

    def graph(nodes: int) -> Any:
        return nx.from_scipy_sparse_array(large_graph(nodes, 5), create_using=nx.DiGraph)

    yield row("a SciPy matrix", large_graph(), 20_000_000)
    yield row("a networkx graph", graph(100_000), 500_000)
    small = graph(10_000)
    nx.write_graphml(small, folder / "edges.graphml")
    nx.to_pandas_edgelist(small).to_excel(folder / "edges.xlsx", index=False)
    yield row("GraphML", folder / "edges.graphml", 50_000)
    yield row("xlsx", folder / "edges.xlsx", 50_000)


def _alone(job: Callable[..., Any], *arguments: Any) -> Any:
    """Run a job in a new process, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def _peak_bytes() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _write(path: Path, prefix: str, weighted: bool) -> None:
    """Random edges in random order, which is the hardest order for a reader."""
    import numpy as np

    rng = np.random.default_rng(0)
    with path.open("w") as file:
        file.write("# A random network\n")
        for _ in range(ROWS // 100_000):
            starts, ends = rng.integers(NODES, size=(2, 100_000)).tolist()
            tails = [f" {w:.4f}" if weighted else "" for w in rng.uniform(0.1, 1, len(starts))]
            rows = zip(starts, ends, tails, strict=True)
            file.writelines(f"{prefix}{u} {prefix}{v}{tail}\n" for u, v, tail in rows)


def _load(path: Path) -> tuple[float, int, tuple[int, int]]:
    from netgames.model.files import read_network

    began = time.perf_counter()
    network = read_network(path)
    seconds = time.perf_counter() - began
    return seconds, _peak_bytes(), (len(network.ids), network.summary()["edges"])


def _load_with_networkx(path: Path) -> tuple[float, int, tuple[int, int]]:
    import networkx as nx

    began = time.perf_counter()
    graph = nx.read_edgelist(path, create_using=nx.DiGraph, data=[("weight", float)])
    seconds = time.perf_counter() - began
    return seconds, _peak_bytes(), (len(graph), graph.size() - nx.number_of_selfloops(graph))


def _run(path: Path) -> tuple[float, int]:
    """The seconds from the experiment file to its results, and the last round in them."""
    from netgames.model import simulate

    experiment = path.with_name("large.toml")
    experiment.write_text(f'rounds = {ROUNDS}\n[network]\nkind = "file"\npath = "{path.name}"\n')
    began = time.perf_counter()
    series = simulate(experiment).series
    return time.perf_counter() - began, int(series["round"].iloc[-1])
