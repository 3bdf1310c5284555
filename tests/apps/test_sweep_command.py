"""The command as a user runs it: stopped, killed, short of disk, and on a cluster."""

import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest

from netgames.agents.errors import InputError
from netgames.apps.cli import main
from netgames.model import load_study, sweep
from netgames.model.studies import cluster, job, store

POINTS = 40
EXPERIMENT = """
rounds = 100
replicas = 4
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
def command(home, monkeypatch, capfd):
    monkeypatch.chdir(home)

    def run(*arguments):
        with pytest.raises(SystemExit) as end:
            main(list(map(str, arguments)))
        return end.value.code, "".join(capfd.readouterr())

    return run


@contextmanager
def started(*arguments, cwd):
    process = psutil.Popen([sys.executable, *map(str, arguments)], cwd=cwd)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()


@contextmanager
def after_each_store(action):
    """Acting from inside the study, unlike watching it from outside, cannot come too late."""
    add = store.Store.add
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store.Store, "add", lambda points, new: (add(points, new), action(new)))
        yield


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


FREEZES = f"""
import os, signal, sys
from netgames.apps.cli import main
from netgames.model.studies.store import Store

def add(points, new, add=Store.add):
    add(points, new)
    if points.count_missing() < {POINTS - 12}:
        os.kill(os.getpid(), signal.SIGSTOP)

Store.add = add
main(sys.argv[1:])
"""


@posix
def test_two_workers_interrupted_then_killed_then_resumed(home, reference, command, tmp_path):
    arguments, pressed = (*STUDY, "--out", tmp_path, "--workers"), []
    others = set(psutil.Process().children())

    def press_control_c(new):
        if new and not pressed:  # a terminal sends it to the workers too
            pressed.extend([*set(psutil.Process().children()) - others, psutil.Process()])
            for process in pressed:
                process.send_signal(signal.SIGINT)

    with after_each_store(press_control_c):
        status, said = command(*arguments, 2)
    first = saved(tmp_path)
    assert (status, len(pressed) >= 3) == (130, True)
    assert f"Stopped with {first} of {POINTS} points" in said
    assert "Traceback" not in said

    with started("-c", FREEZES, *arguments, 2, cwd=home) as study:
        until(lambda: study.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE))
        status, said = command(*arguments, 2)
        workers = study.children()
        study.kill()
        until(lambda: all(map(is_gone, workers)))  # even before its exit status is collected
    assert (status, "Another study is writing" in said) == (2, True)
    second = saved(tmp_path)
    assert 0 < first < second < POINTS

    status, said = command(*arguments, 1)
    assert (status, f"{second} already saved" in said) == (0, True)
    assert (tmp_path / "results.csv").read_bytes() == reference
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


@posix
def test_a_full_disk_loses_no_finished_point(reference, command, monkeypatch, tmp_path):
    import resource

    monkeypatch.setattr(job, "BATCH_SECONDS", 0)  # or all of the points might be stored at once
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


def test_a_dask_cluster_that_loses_a_worker(reference, command, tmp_path):
    """The workers are in another folder, from which the experiment's files cannot be found."""
    import distributed

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in local.items()]
    with ExitStack() as stack:
        dask = stack.enter_context(distributed.LocalCluster(n_workers=0, **local))
        worker = ("-m", "distributed.cli.dask_worker", dask.scheduler_address, *flags)
        worker += ("--no-dashboard", "--no-nanny", "--nthreads=1")
        doomed, _ = (stack.enter_context(started(*worker, "--name", n, cwd=tmp_path)) for n in "ab")
        client = stack.enter_context(distributed.Client(dask, set_as_default=False))
        client.wait_for_workers(2, timeout=240)
        [victim] = (at for at, w in client.scheduler_info()["workers"].items() if w["name"] == "a")
        out, saved_by_then = tmp_path / "out", []

        def kill_while_it_holds_points(_):
            if not saved_by_then and saved(out):
                doomed.suspend()
                if client.processing()[victim]:
                    doomed.kill()
                    saved_by_then.append(saved(out))

        with after_each_store(kill_while_it_holds_points):
            status, said = command(*STUDY, "--out", out, "--scheduler", dask.scheduler_address)
        until(lambda: len(client.nthreads()) == 1)
    assert status == 0, said
    assert 0 < saved_by_then[0] < POINTS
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


def test_a_warning_is_shown_with_its_point(command, tmp_path):
    unbounded = ("--set", "strategies.low=-inf", "--set", "strategies.high=inf")
    study = ("sweep", "market.toml", "--out", tmp_path, "--workers", 1, *unbounded)
    status, said = command(*study, "--vary", "steps.scale=0.1,50")
    assert (status, "At steps.scale = 50.0: The run diverged" in said) == (0, True)


def test_list_shows_the_studies(command):
    studies = command("list")[1].partition("netgames sweep")[2]
    assert {"attendance", "population", "cross-links"} <= set(studies.split())
