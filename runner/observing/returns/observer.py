"""Collecting a program's arrays after each rollout, until its returns have met every kind of step."""

import multiprocessing
import sys
from collections.abc import Callable
from dataclasses import replace
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from tracespec.observing.environments import EnvId, Environments
from tracespec.observing.observer import LoopRun, Observer
from tracespec.observing.outcome import Outcome
from tracespec.observing.returns.arrays import ObservedWindow
from tracespec.observing.returns.networks import NetworkOutputs, Networks
from tracespec.observing.returns.placing import Placer
from tracespec.observing.returns.recursions import Finder
from tracespec.observing.returns.steps import StepLog, key_of
from tracespec.observing.returns.verdict import Judge
from tracespec.options import Options
from tracespec.reporting.report import Report
from tracespec.syntax.positions import positions
from tracespec.verdict import Doubt, Status

MOST_STEPS, MOST_WINDOWS = 40_000, 600
MOST_ATTEMPTS = 3  # at a verdict, each on twice the steps
FEWEST_STEPS = 4  # since a loop last ran, for it to be part of an update
CHANGES = [
    "Its environments gave random rewards and noisy observations. Where they could, their episodes were ended early "
    "or run to their time limit.",
    "Its networks were held still.",
]


class ReturnsObserver(Observer):
    LOOKS_FOR = "returns or advantages of a Gym or Gymnasium environment"

    def __init__(self, subject: str, options: Options) -> None:
        super().__init__(subject, options)
        self._log = StepLog()
        self._environments = Environments(self, options.seed, is_for_a_network=True)
        self._networks = Networks(
            self._observation_size, lambda frame: self.guarded(self._collect, frame, (frame.f_code, frame.f_lasti))
        )
        self._windows: list[ObservedWindow] = []
        self._open: ObservedWindow | None = None  # until the next rollout begins
        self._collected: set[object] = set()  # the places at which the open window's arrays were
        self._last_ran: dict[object, int] = {}  # for each loop, the steps that had been taken by then
        self._steps_in_windows = self._next_attempt = self._attempts = 0
        self._outcome = Outcome()
        self._judged_windows = 0
        self._has_found_what_was_asked = False
        self._ends: dict[EnvId, int] = {}  # of the last window, in each environment's steps

    def patches(self) -> dict[str, Callable[[ModuleType], None]]:
        if sys.platform == "linux":  # a process that is not forked would have none of our patches
            fork = multiprocessing.get_context("fork")
            multiprocessing.set_start_method("fork", force=True)
            vars(multiprocessing).update(get_context=lambda method=None: fork, set_start_method=lambda *_, **__: None)
        return self._environments.patches() | {
            "torch": self._networks.patch,
            "gymnasium.envs.registration": _prefer_plain_vectors,
        }

    def on_reset(self, env: EnvId, observation: Any) -> None:
        self._log.write("reset", env, key_of(observation), np.size(observation) if key_of(observation) else 0)

    def on_step(self, env: EnvId, observation: Any, reward: float, terminated: bool) -> None:
        if not self.is_in_a_fork:
            self.has_stepped = True
            self.guarded(self._close_window)
        self._log.write(
            "step", env, key_of(observation), np.size(observation) if key_of(observation) else 0, reward, terminated
        )
        if not self.is_in_a_fork and self._count() > MOST_STEPS:
            raise self.stop()

    def on_time_limit(self, env: EnvId) -> None:
        self._log.write("time limit", env)

    def on_tick(self, run: LoopRun) -> bool:
        """With no `backward` to go by, arrays are collected after a loop that took no step, and after each rollout."""
        if "torch" not in sys.modules:
            if self._count() - run.notes.get("steps", sys.maxsize) >= 2 * FEWEST_STEPS:
                self._collect(run.frame, run.site)
            run.notes.setdefault("start", self._count())
            run.notes["steps"] = self._count()
        return False

    def on_exit(self, run: LoopRun) -> None:
        if "torch" not in sys.modules and run.count and run.notes["start"] == (count := self._count()):
            if count - self._last_ran.get(run.site, 0) >= FEWEST_STEPS:
                self._collect(run.frame, run.site)
            self._last_ran[run.site] = count

    def outcome(self) -> Outcome:
        if self._open:
            self._add_window(self._open)
        if len(self._windows) > self._judged_windows:
            self._attempt()
        return self._outcome

    def _observation_size(self) -> int:
        if not self._log.observation_size:
            self._log.steps()
        return self._log.observation_size

    def _count(self) -> int:
        self._log.steps()
        return self._log.count

    def _collect(self, frame: FrameType, place: object) -> None:
        if self.is_stopped:
            raise self.stop()
        if self._count() > self._steps_in_windows:
            self._close_window()
            steps, self._steps_in_windows = self._log.steps(), self._count()
            self._open, self._collected = (
                ObservedWindow({env: (self._ends.get(env, 0), len(each)) for env, each in steps.items()}),
                set(),
            )
            self._ends = {env: len(each) for env, each in steps.items()}
        if self._open and place not in self._collected:
            self._collected.add(place)
            self._open.collect(frame, self._networks.latest.values(), most=2 * self._count() + 10_000)
            self._networks.latest.clear()

    def _close_window(self) -> None:
        if self.is_stopped:
            raise self.stop()
        if self._open is None:
            return
        self._add_window(self._open)
        is_full = len(self._windows) >= MOST_WINDOWS or self._steps_in_windows > MOST_STEPS / 2
        if is_full or (self._steps_in_windows >= self._next_attempt and self._has_met_every_end()):
            self._attempt()
            self._next_attempt, self._attempts = 2 * self._steps_in_windows, self._attempts + 1
            if self.is_complete or is_full or (self._attempts >= MOST_ATTEMPTS and self._has_found_what_was_asked):
                raise self.stop()

    def _add_window(self, window: ObservedWindow) -> None:
        window.seen, self._networks.seen, self._open = self._networks.seen, NetworkOutputs(), None
        self._windows.append(window)

    def _has_met_every_end(self) -> bool:
        """A program that counts no time limit has had its long episode by then."""
        steps = [step for env, each in self._log.steps().items() for step in each[: self._ends.get(env, 0)]]
        has_met_a_limit = any(step.is_at_the_limit or (step.is_reset and not step.terminated) for step in steps)
        return has_met_a_limit or len(steps) > 2500 * sum(map(bool, self._ends.values()))

    def _attempt(self) -> None:
        values = self._networks.values
        finder = Finder(self._windows, Placer(self._log.steps()), values)
        judge = Judge(self.subject, self.options, finder, self._windows, values)
        with np.errstate(all="ignore"):
            judge.judge()
        reports = {_quoted(name): self._completed(name, report, judge) for name, report in judge.reports.items()}
        self._judged_windows, self._outcome = (
            len(self._windows),
            Outcome(
                reports=reports,
                candidates=[f"{name}=advantages" for name in judge.unexplained if " " not in name],
                changes=CHANGES[: 1 + self._networks.is_in_use],
                not_checked=[
                    f"{_quoted(name)}, which was not seen to reach a loss" for name in judge.unused if " " not in name
                ],
            ),
        )
        self._has_found_what_was_asked = self._has_what_was_asked(judge) or not reports
        unchecked = {
            claim.id for report in reports.values() for claim in report.claims if claim.status is Status.NOT_CHECKED
        }
        has_a_named_fault = any(report.verdict is Status.FAIL and report.behaves_as for report in reports.values())
        self.is_complete = has_a_named_fault or (self._has_what_was_asked(judge) and "truncation" not in unchecked)

    def _has_what_was_asked(self, judge: Judge) -> bool:
        found = {report.spec.algorithm.name for report in judge.reports.values()}
        return bool(found) and self.options.algorithm in (None, *found)

    def _completed(self, name: str, report: Report, judge: Judge) -> Report:
        doubts = [
            Doubt(f"{_quoted(other)} follows the rewards and reaches a loss, and is not explained", Status.PASS)
            for other in judge.unexplained
        ]
        if not judge.has_seen_credit:
            doubts.append(
                Doubt("only one-step errors were found, in which no credit reaches an earlier step", Status.PASS)
            )
        if not self._has_what_was_asked(judge):
            doubts.append(Doubt(f"no array was found that is {self.options.algorithm}", Status.PASS))
        variable = name.rstrip("′").rpartition(".")[2]
        lines = positions({(site.file, site.line) for site in self.ran if variable in site.written and site.is_simple})
        remarks = [f"{_quoted(name)} is written at {lines}."] if lines and report.counterexample else []
        report = replace(report, lines=lines if remarks else None)
        return replace(report, doubts=[*report.doubts, *doubts], remarks=[*report.remarks, *remarks])


def _quoted(name: str) -> str:
    return name if name.startswith("a tensor at") else f"`{name}`"


def _prefer_plain_vectors(registration: Any) -> None:
    """`make_vec` would give CartPole a vector of its own, which has no single environments to hear."""
    if make_vec := getattr(registration, "make_vec", None):

        def make_plain(id: Any, num_envs: int = 1, vectorization_mode: Any = None, *more: Any, **named: Any) -> Any:
            return make_vec(id, num_envs, vectorization_mode or "sync", *more, **named)

        registration.make_vec = make_plain
