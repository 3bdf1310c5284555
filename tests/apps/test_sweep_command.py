"""The command as a user runs it: stopped, killed, short of disk, and on a cluster."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest

from netgames.agents.errors import InputError
from netgames.apps.cli import main
from netgames.model import load_study, sweep
from netgames.model.studies import cluster

POINTS = 40
EXPERIMENT = """
rounds = 3000
replicas = 20
record_every = 30
seed = 5
players = "players.csv"
game.benefit = "benefit"
steps = { kind = "constant", scale = 0.1 }
"""
STUDY = [
    "sweep",
    "market.toml",
    "--vary",
    f"participation.probability=0.2:1:{POINTS}",
    "--no-theory",
]
posix = pytest.mark.skipif(os.name != "posix", reason="It uses process groups and signals.")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    (folder / "market.toml").write_text(EXPERIMENT)
    rows = "".join(f"p{id},{1 + id / 50}\n" for id in range(50))
    (folder / "players.csv").write_text(f"id,benefit\n{rows}")
    return folder


@pytest.fixture(scope="module")
def reference(home):
    """`results.csv` from one worker that was left alone."""
    vary = dict([STUDY[3].split("=")])
    sweep(home / "market.toml", vary, out=home / "one", workers=1, theory=False, progress=False)
    return (home / "one/results.csv").read_bytes()


@pytest.fixture
def command(home, monkeypatch, capsys):
    monkeypatch.chdir(home)

    def run(*arguments):
        with pytest.raises(SystemExit) as end:
            main(list(map(str, arguments)))
        return end.value.code, "".join(capsys.readouterr())

    return run


@contextmanager
def started(module, *arguments, cwd, **options):
    process = subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        **options,
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        process.stdout.close()


def saved(folder):
    with suppress(InputError):
        return int((load_study(folder)["status"] == "ok").sum())
    return 0


def until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@posix
def test_two_workers_interrupted_then_killed_then_resumed(home, reference, command, tmp_path):
    arguments = (*STUDY, "--out", tmp_path, "--workers", 2)
    with started("netgames.apps.cli", *arguments, cwd=home) as study:
        until(lambda: saved(tmp_path))
        os.killpg(study.pid, signal.SIGINT)  # as a terminal sends Ctrl-C, to the workers too
        said = study.communicate(timeout=240)[0]
    first = saved(tmp_path)
    assert study.returncode == 130
    assert f"Stopped with {first} of {POINTS} points" in said
    assert "Traceback" not in said

    with started("netgames.apps.cli", *arguments, cwd=home) as study:
        until(lambda: saved(tmp_path) > first)
        study.send_signal(signal.SIGSTOP)  # so that it cannot finish meanwhile
        status, said = command(*arguments)
        workers = psutil.Process(study.pid).children()
    assert (status, "Another study is writing" in said) == (2, True)
    until(lambda: all(map(is_gone, workers)))
    second = saved(tmp_path)
    assert first < second < POINTS

    status, said = command(*arguments)
    assert (status, f"{second} already saved" in said) == (0, True)
    assert (tmp_path / "results.csv").read_bytes() == reference
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


@posix
def test_a_full_disk_loses_no_finished_point(home, reference, command, tmp_path):
    import resource

    arguments = (*STUDY, "--out", tmp_path, "--workers", 1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
    try:
        status, said = command(*arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, "If the disk is full" in said) == (2, True)
    assert 0 < (kept := saved(tmp_path)) < POINTS
    assert f"{kept} already saved" in command(*arguments)[1]
    assert (tmp_path / "results.csv").read_bytes() == reference


def test_a_dask_cluster_that_loses_a_worker(home, reference, tmp_path):
    """The workers are in another folder, from which the experiment's files cannot be found."""
    import distributed

    out, notice = tmp_path / "out", tmp_path / "scheduler.json"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:

        def dask(role, *arguments):
            module = f"distributed.cli.dask_{role}"
            return stack.enter_context(started(module, *arguments, *local, cwd=tmp_path))

        dask("scheduler", "--port", 0, "--scheduler-file", notice)
        until(lambda: notice.exists() and notice.read_text().endswith("}"))
        address = json.loads(notice.read_text())["address"]
        doomed, _ = (
            dask("worker", address, "--no-nanny", "--nthreads", 1, "--name", n) for n in "ab"
        )
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=240)
        workers = client.scheduler_info()["workers"]
        [victim] = (at for at, worker in workers.items() if worker["name"] == "a")
        arguments = (*STUDY, "--out", out, "--scheduler", address)
        study = stack.enter_context(started("netgames.apps.cli", *arguments, cwd=home))
        until(lambda: saved(out) and client.processing()[victim])
        doomed.kill()
        assert saved(out) < POINTS
        said = study.communicate(timeout=240)[0]
        assert len(client.nthreads()) == 1
    assert study.returncode == 0, said
    assert (out / "results.csv").read_bytes() == reference


def test_a_scheduler_that_does_not_answer_is_bad_input(command, monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        status, said = command(*STUDY, "--scheduler", address, "--out", tmp_path / "out")
    assert (status, f"cannot reach {address}" in said) == (2, True)
    assert not (tmp_path / "out").exists()


def test_the_default_folder_is_found_again(command, home):
    study = ("sweep", "market.toml", "--workers", 1, "--vary")
    assert command(*study, "rounds=3")[0] == 0
    assert "1 already saved" in command(*study, "rounds=3,4")[1]
    assert load_study(home / "results/market-by-rounds")["rounds"].tolist() == [3, 4]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "Nothing is varied"),
        (("--vary", "rounds"), "KEY=V1,V2"),
        (("--vary", "rounds=1", "--vary", "rounds=2"), "varied twice"),
        (("--vary", "rounds=1", "--workers", 2, "--scheduler", "unused"), "either workers or"),
        (("--vary", "rounds=1", "--plot", "regrett"), 'Did you mean "regret"'),
    ],
)
def test_bad_input_exits_with_status_2(command, tmp_path, arguments, words):
    status, said = command("sweep", "market.toml", "--out", tmp_path, *arguments)
    assert (status, words in said) == (2, True)


def test_list_shows_the_studies(command):
    studies = command("list")[1].partition("netgames sweep")[2]
    assert {"attendance", "population", "cross-links"} <= set(studies.split())
