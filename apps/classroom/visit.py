"""One visitor's lesson, settings and run, and everything that they can do to them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

import numpy as np

from ...agents.errors import DivergenceError, InputError
from ...model.experiments.experiment import Experiment
from ...model.running.clock import RoundsModel
from ...model.sources import Source
from . import jobs, limits, uploads
from .controls import CONTROLS, lookup, spell, with_values
from .history import History
from .lessons import Lesson
from .run import Builder, Contest, Run, build
from .theory import Inquiry, Theory
from .workers import Inline, Staff, UncompiledError, without_compiling


class Message(NamedTuple):
    text: str
    is_error: bool = False


class Visit:
    """The `staff` take the slow work. A notebook brings its own `model`."""

    run: Run
    theory: Theory

    def __init__(
        self,
        lessons: dict[str, Lesson],
        query: str = "",
        *,
        staff: Staff | None = None,
        model: RoundsModel | None = None,
        builder: Builder = build,
    ) -> None:
        self.lessons, self.builder, self.staff = lessons, builder, staff or Staff()
        self.preparation = Inquiry()
        self._when_prepared: Callable[[Any], object] = lambda _: None
        self.message: Message | None = None
        self.playing = False
        self.budget = 1.0
        self.network_size = (600.0, 600.0)
        """In pixels, as it was last drawn."""
        self._enter(next(iter(lessons.values())))
        if model:
            self._begin(Run(model), self.base, {})
            return
        link = dict(parse_qsl(query[:4000], keep_blank_values=True))
        with self.reporting():
            self.open(link.get("lesson", self.lesson.name))
        if not hasattr(self, "run"):
            self._restart(self.base, {})
        with self.reporting():
            if values := {key: CONTROLS[key].read(link[key]) for key in link if key in CONTROLS}:
                self._restart(self.base, values)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Whatever goes wrong becomes a message, and the page stays usable."""
        try:
            yield
        except (InputError, DivergenceError) as error:
            self.message = Message(str(error)[:600], is_error=True)
            self.playing &= isinstance(error, InputError)
        except Exception:
            logging.getLogger(__name__).exception("The app failed.")
            self.message = Message("Something went wrong. Press Reset to go on.", is_error=True)
            self.playing = False

    # Lessons and links

    def open(self, name: str) -> None:
        if name not in self.lessons:
            raise InputError(f'There is no lesson called "{name[:60]}" here.')
        before = dict(vars(self))
        try:
            self._enter(self.lessons[name])
            self._restart(self.base, {})
        except Exception:
            vars(self).update(before)
            raise

    def _enter(self, lesson: Lesson) -> None:
        self.base: Experiment = lesson.experiment
        """The lesson's experiment, on the uploaded network if there is one."""
        self.values: dict[str, Any] = {}
        """What the visitor has set, by dotted key."""
        self.lesson, self.speed, self.playing = lesson, lesson.script.speed, False
        self.tab = "Lesson" if lesson.teaches else "Settings"
        shrinking = lookup(self.base, "steps.kind") != "constant" and hasattr(self.base, "steps")
        usual = "logarithmic" if shrinking and not self.base.events else "linear"
        self.axis = lesson.script.axis or usual
        self.pinned: History | None = None
        self.chosen: int | None = None
        self.linking: str | None = None
        """Either "cut" or "add", while the other end of the chosen agent's link is being picked."""
        self.upload: Source | None = None
        self.reading_options = ""

    @property
    def query(self) -> str:
        """What follows the ? in a link that restores these settings."""
        return urlencode(
            {"lesson": self.lesson.name} | {k: spell(v) for k, v in self.values.items()}
        )

    # Settings

    def set(self, key: str, text: str) -> None:
        """A live control acts on the run as an event. Any other starts it again."""
        control = CONTROLS.get(key)
        if control is None or not control.applies(self.run.settings):
            raise InputError("That setting has no place in this experiment.")
        value = control.read(text)
        values = self.values | {key: value}
        if not (control.live and self.run.round and value is not None) or self.has_diverged:
            self._restart(self.base, values)
            return
        changes = control.changes(value)
        label = control.options[text]["label"] if control.options else f"{control.label} {text}"

        def steer() -> None:
            self.apply({"set": changes, "label": label})
            self.values = values

        self._after_trial(self.run.settings.updated(changes), steer)

    def reset(self) -> None:
        self.playing = False
        self._restart(self.base, self.values, tried=True)

    def use_network(self, upload: Source | None, options: str) -> None:
        """Play on an uploaded network, read with options such as `sheet = "2020"`."""
        self.upload, self.reading_options = upload, options[: limits.TEXT]
        if upload is None:
            return
        stated = uploads.read_options(self.reading_options)

        def play_on_it(description: str) -> None:
            kept = {k: v for k, v in self.values.items() if not k.startswith("network.")}
            self._restart(uploads.played_on(self.lesson.experiment, upload, stated), kept)
            self.message = Message(f"{description} {uploads.NOTE}")

        self._prepare(play_on_it, self.staff.examiner, jobs.inspect_upload, upload, stated)

    def _restart(self, base: Experiment, values: dict[str, Any], tried: bool = False) -> None:
        """If the settings are refused, the run is as it was."""
        experiment, values = with_values(base, values)

        def begin(_: Any = None) -> None:
            self._begin(Run(self.builder(experiment)), base, values)

        def begin_when_compiled() -> None:
            try:
                with without_compiling(self.staff.shared):
                    begin()
            except UncompiledError:
                self._begin(Run(experiment), base, values)
                self._prepare(begin, self.staff.compiler, jobs.rehearse, experiment)

        if tried or (not values and base is self.lesson.experiment):
            begin_when_compiled()
        else:
            self._after_trial(experiment, begin_when_compiled)

    def _after_trial(self, experiment: Experiment, then: Callable[[], None]) -> None:
        """On a shared server, a worker first shows that a typed cost is quick enough."""
        if self.staff.shared:
            if isinstance(lookup(experiment, "network.mean_outage"), float):
                limits.require_few_links(experiment, "Link outages")
            if lookup(experiment, "game.kind") == "formula":
                self._prepare(
                    lambda _: then(), self.staff.examiner, jobs.rehearse, experiment, True
                )
                return
        then()

    def _begin(self, run: Run, base: Experiment, values: dict[str, Any]) -> None:
        if hasattr(self, "run"):
            self.close()
            if run.scene.labels != self.run.scene.labels:
                self.chosen = None
        self.run, self.base, self.values = run, base, values
        self.theory = Theory(run, self.staff.theorist)
        self.has_diverged = False

    # Waiting for a worker

    @property
    def is_preparing(self) -> bool:
        return self.preparation.future is not None

    def _prepare(self, then: Callable[[Any], None], worker: Inline, *job: Any) -> None:
        self._when_prepared = then
        self.preparation.ask(worker, *job)
        self._go_on_if_prepared()

    def _go_on_if_prepared(self) -> bool:
        if arrived := self.preparation.arrived():
            with self.reporting():
                if self.preparation.error:
                    raise self.preparation.error
                self._when_prepared(self.preparation.answer)
        return arrived

    def catch_up(self) -> bool:
        """Take in what the workers have finished, and say whether the page has news."""
        news = self._go_on_if_prepared()
        return self.theory.follow(self.budget if self.tab == "Policy" else None) or news

    def close(self) -> None:
        self.preparation.cancel()
        self.theory.cancel()

    # The run

    @property
    def can_play(self) -> bool:
        return self.run.model is not None and not (self.is_preparing or self.has_diverged)

    def step(self) -> None:
        """Play one round, as soon as the model is ready."""
        if self.is_preparing:
            ready = self._when_prepared
            self._when_prepared = lambda answer: (ready(answer), self.step())
        elif self.can_play:
            self.play(1, limits.FRAME_SECONDS)

    def play(self, rounds: int, seconds: float) -> None:
        try:
            self.run.play(rounds, seconds)
        except DivergenceError:
            self.has_diverged = True
            raise

    def apply(self, change: dict[str, Any]) -> None:
        if not self.can_play:
            raise InputError("Wait a moment." if self.is_preparing else "Press Reset first.")
        self.run.apply(change)
        try:
            with without_compiling(self.staff.shared):
                self.run.look()
        except UncompiledError:
            compiler, experiment = self.staff.compiler, self.run.experiment
            self._prepare(lambda _: self.run.look(), compiler, jobs.rehearse, experiment)

    def heard(self) -> np.ndarray | None:
        """Whom the chosen agent heard. In a crowd, finding out is too slow for every frame."""
        if self.chosen is None or (self.playing and len(self.run.scene.labels) > limits.CROWD):
            return None
        return self.run.scene.neighbours(self.chosen)

    def pin(self) -> None:
        if not (self.pinned or self.run.round):
            raise InputError(
                "Play a few rounds first. Then pin them, to compare with the next run."
            )
        self.pinned = None if self.pinned else deepcopy(self.run.history)

    def toggle_presence(self, agent: int) -> None:
        """Take an agent out of the game, or bring it back."""
        label = self.run.scene.labels[agent]
        away = label in self.run.scene.engine.situation.away
        action, words = ("rejoin", "returns") if away else ("leave", "leaves")
        self.apply({action: [label], "label": f"{label} {words}"})

    def choose(self, agent: int | None) -> None:
        """Inspect an agent, unless it is the other end of a link that is being cut or added."""
        edit, self.linking = self.linking, None
        if edit is None or agent is None or self.chosen in (None, agent):
            self.chosen = agent
            return
        limits.require_few_links(self.run.settings, "Edits")
        ends = [self.run.scene.labels[row] for row in (self.chosen, agent)]
        self.apply({edit: [ends], "label": f"{edit} {ends[0]}–{ends[1]}"})

    def take_over(self, agent: int, strategy: float) -> None:
        """Hold a player at the visitor's strategy."""
        run = self.run
        if run.contest and run.contest.agent != agent:
            self.hand_back()
        if (span := run.scene.playable(agent, run.reach)) is None:
            raise InputError("Only a player whose strategy is one number can be taken over.")
        contest = run.contest or Contest(run.scene.engine, agent, span)
        self.apply(
            {"hold": {run.scene.labels[agent]: strategy}, "label": f"you play {strategy:.3g}"}
        )
        run.contest = contest

    def hand_back(self) -> None:
        if contest := self.run.contest:
            self.apply({"release": [self.run.scene.labels[contest.agent]], "label": "handed back"})
            self.run.contest = None
