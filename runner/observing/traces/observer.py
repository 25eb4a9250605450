"""Finding, recording and judging each learner as the program runs."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any

import numpy as np

from tracespec.observing.environments import EnvId, Environments
from tracespec.observing.instrumenting import Site
from tracespec.observing.observer import LoopRun, Observer
from tracespec.observing.outcome import Outcome
from tracespec.observing.traces.finding import Memory, Pair, changing, learner_in, memory_of
from tracespec.observing.traces.record import End, Record
from tracespec.observing.traces.recorder import Recorder
from tracespec.observing.traces.skipping import Skipping, is_short
from tracespec.observing.traces.verdict import ExplainedLearner
from tracespec.observing.variables import Path, label
from tracespec.options import Options
from tracespec.reporting.report import Report
from tracespec.syntax.positions import positions
from tracespec.tracebacks import Line
from tracespec.verdict import Status
from tracespec.vocabulary.lookup import meaning_of
from tracespec.vocabulary.patterns import TABLES

PROBED = 14  # iterations in which a loop's containers are compared
MOST_PROBES, MOST_RECORDS = 30, 5  # of one loop
SWEEP = 6  # settings that are waited for, after one with λ = 0
LATER, MOST_LATER_RECORDS = 1_000, 2  # steps until a learner that passed is recorded again, and how often it is
MOST_NAMED = 3  # of the loops that were left
MOST_IDLE_WORK = 300_000  # with nothing new, after which the program is stopped


@dataclass(eq=False)
class _Loop:
    """What is known of a loop, over all its runs."""

    ticks: int = 0
    updates: int = 0  # that had been made by its last tick
    next_probe: float = 2  # in ticks
    last_probed: int = 0  # in work
    probes: int = 0
    records: int = 0
    pairs: list[Pair] | None = None  # while it is being probed
    memory: Memory | None = None
    recorder: Recorder | None = None
    around: set[Site] = field(default_factory=set)  # the loops that hold it
    depth: int = 0
    is_settled: bool = False  # its learner has been judged, so only new code would be worth a look
    was_one_step: bool = False  # when it was last recorded
    later_records: int = 0  # that were asked for after its learner had passed
    runs_on_until: int = 0  # in ticks; it is not left before then, so that a later record can begin
    holds_a_learner: bool = False  # in an inner loop
    rejected: set[Path] = field(default_factory=set)


class TracesObserver(Observer):
    LOOKS_FOR = "table that learns along traces"

    def __init__(self, subject: str, options: Options) -> None:
        super().__init__(subject, options)
        self._environments = Environments(self, options.seed, is_for_a_network=False)
        self._skipping = Skipping()
        self._loops: dict[Site, _Loop] = {}
        self._recorded: list[_Loop] = []
        self._judged: dict[frozenset[Line], tuple[ExplainedLearner, Report]] = {}
        self._candidates: dict[str, None] = {}
        self._unexplained: dict[str, None] = {}
        self._last_probe = 0  # in work

    def patches(self) -> dict[str, Callable[[ModuleType], None]]:
        return self._environments.patches()

    def on_reset(self, env: EnvId, observation: Any) -> None:
        for recorder in self._recorders():
            self.guarded(recorder.on_reset)

    def on_step(self, env: EnvId, observation: Any, reward: float, terminated: bool) -> None:
        self.has_stepped = True
        self._skipping.updates += 1
        for recorder in self._recorders():
            recorder.on_step(terminated)

    def on_time_limit(self, env: EnvId) -> None:
        """A `reset` or the loop's end says whether the program heeds it."""

    def after(self, index: int) -> None:
        site, skipping = self.sites[index], self._skipping
        if site not in self.ran:
            self._note_new_code(site)
        skipping.work += site.scales
        skipping.updates += site.scales
        is_wanted = site.scales
        for loop in self._recorded:
            if loop.recorder and loop.recorder.is_concerned_with(site):
                is_wanted = True
                if len(self.runs) <= loop.depth:
                    self.guarded(loop.recorder.after, site, sys._getframe(1))
        self.armed[index] = is_wanted

    def on_tick(self, run: LoopRun) -> bool:
        loop, skipping = self._loops.get(run.site) or self._loops.setdefault(run.site, _Loop()), self._skipping
        has_updated, loop.updates = skipping.updates > loop.updates, skipping.updates
        loop.ticks, skipping.work = loop.ticks + 1, skipping.work + 1
        if run.count > 1 and is_short(run) and self._last_probe > run.notes.get("ticked", 0):
            self._probe_again(within=run.site)  # a sweep has gone on to its next setting
        began, run.notes["ticked"] = run.notes.get("ticked", 0), skipping.work
        if loop.recorder:
            self._record(loop, loop.recorder, run)
        elif loop.pairs is not None or (loop.ticks >= loop.next_probe and has_updated and run.count > 1):
            self._probe(loop, run)
        if skipping.work_since_news > MOST_IDLE_WORK and self._judged:
            raise self.stop()
        if not skipping.should_leave(run) or self._is_needed(run, began):
            return False
        self._note_skip(run)
        return True

    def on_exit(self, run: LoopRun) -> None:
        if (loop := self._loops.get(run.site)) and loop.recorder:
            loop.recorder.leave_loop(is_exhausted=run.count == run.length)
        elif loop and loop.pairs is not None and loop.memory is not None:
            loop.pairs.append((loop.memory, memory_of(run.frame, loop.memory)))
            loop.memory = None

    def outcome(self) -> Outcome:
        for loop in list(self._recorded):
            self._conclude(loop)
        lines = [(site.file, site.line) for site in self._skipping.skipped]
        skipped = positions(lines[:MOST_NAMED]) + f", and {len(lines) - MOST_NAMED} more" * (len(lines) > MOST_NAMED)
        changes = {
            f"To get on, these loops were left early: {skipped}.": bool(skipped),
            "Rewards of 0 were replaced by small ones.": self._environments.has_changed_rewards,
            "Some episodes were kept from terminating, to reach a time limit.": self._environments.has_changed_ends,
        }
        return Outcome(
            reports={
                f"the learner at {positions(_lines_of(learner.moves.record))}": report
                for learner, report in self._reports()
            },
            candidates=[f"{name}=traces" for name in sorted(self._candidates.keys() - {"_"}, key=_likeliest_first)],
            changes=[change for change, was_made in changes.items() if was_made],
            not_checked=[f"`{name}`, which may hold traces too" for name in self._unexplained],
        )

    def _recorders(self) -> list[Recorder]:
        return [loop.recorder for loop in self._recorded if loop.recorder]

    def _note_new_code(self, site: Site) -> None:
        self.ran.add(site)
        self._skipping.note_news(self.runs)
        for run in self.runs if site.scales else ():
            if loop := self._loops.get(run.site):
                loop.next_probe = min(loop.next_probe, loop.ticks) if not loop.recorder else loop.next_probe

    def _is_needed(self, run: LoopRun, began: int) -> bool:
        """Whether a run of a loop must not be left, since a probe or a record needs it now or soon."""
        probed = (loop for loop in self._loops.values() if loop.pairs is not None and loop.last_probed > began)
        awaited = (loop for loop in self._loops.values() if loop.was_one_step and not loop.is_settled)
        may_be_a_sweep = is_short(run) and run.count <= SWEEP
        if any(run.site in loop.around for loop in (*probed, *(awaited if may_be_a_sweep else ()))):
            return True
        if any(
            run.site in {site, *loop.around} for site, loop in self._loops.items() if loop.ticks < loop.runs_on_until
        ):
            return True
        return any(
            run.site in loop.around or (loop.recorder and loop.recorder.is_in_the_loop) for loop in self._recorded
        )

    def _note_skip(self, run: LoopRun) -> None:
        self.has_skipped = True
        for outer in self.runs[:-1]:  # a sweep may sum up each setting, and fail on results that were cut short
            outer.may_outlive_an_error = is_short(outer)
        self._skipping.note_skip(run, self.runs)
        self._probe_again(within=self.runs[0].site)

    def _probe_again(self, within: Site) -> None:
        for loop in self._loops.values():
            if not loop.is_settled and within in loop.around:
                loop.next_probe = min(loop.next_probe, loop.ticks)

    def _probe(self, loop: _Loop, run: LoopRun) -> None:
        if loop.holds_a_learner or loop.probes >= MOST_PROBES or loop.records >= MOST_RECORDS:
            loop.pairs, loop.memory, loop.next_probe = None, None, np.inf
            return
        loop.pairs, earlier = loop.pairs or [], loop.memory
        loop.last_probed = self._last_probe = self._skipping.work
        loop.around = {each.site for each in self.runs[:-1]}
        loop.memory = memory_of(run.frame, earlier or (loop.pairs[-1][1] if loop.pairs else {}))
        if earlier is not None:
            loop.pairs.append((earlier, loop.memory))
        is_over = len(loop.pairs) >= PROBED
        if not is_over and len(loop.pairs) != PROBED // 3:
            return
        learner = learner_in(loop.pairs, self.options.pins, loop.rejected, must_decay=loop.was_one_step)
        if learner and (is_over or (learner.is_named and learner.is_sure)):
            self._start_recording(loop, Recorder(learner, run.site, run.frame), run)
        elif is_over:
            self._candidates |= dict.fromkeys(map(label, changing(loop.pairs)))
        else:
            return
        loop.pairs, loop.memory, loop.probes, loop.next_probe = None, None, loop.probes + 1, 4 * loop.ticks

    def _start_recording(self, loop: _Loop, recorder: Recorder, run: LoopRun) -> None:
        loop.recorder, loop.depth = recorder, len(self.runs)
        recorder.record.has_episodes = len(self.runs) > 1
        self._recorded.append(loop)
        for outer in self.runs[:-1]:
            outer.may_outlive_an_error = False  # or one record would run on into the next setting
            self._give_way(self._loops[outer.site], outer.site)
        for index, site in enumerate(self.sites):
            self.armed[index] |= recorder.is_concerned_with(site)
        recorder.begin_iteration(run.frame, is_first=False)

    def _give_way(self, outer: _Loop, site: Site) -> None:
        """A loop over short episodes can look like one over steps, until the loop within it is found."""
        if outer.recorder:
            self._recorded.remove(outer)
        outer.holds_a_learner, outer.recorder = True, None
        self._judged = {key: found for key, found in self._judged.items() if found[0].moves.record.loop is not site}

    def _record(self, loop: _Loop, recorder: Recorder, run: LoopRun) -> None:
        loop.depth = len(self.runs)
        recorder.begin_iteration(run.frame, is_first=run.count == 1)
        if recorder.is_finished:
            self._conclude(loop)
            self._skipping.note_news(self.runs)
            self._skipping.note_known(self.runs[:-1])

    def _conclude(self, loop: _Loop) -> None:
        assert loop.recorder
        record, loop.recorder = loop.recorder.finish(), None
        self._recorded.remove(loop)
        loop.records, loop.next_probe = loop.records + 1, loop.ticks
        with np.errstate(all="ignore"):
            learner = ExplainedLearner.of(self.subject, record)
            if learner is None:
                return
            report = learner.report(self.options)
        name = label(record.learner.traces)
        if not (learner.fit or record.learner.is_named or report.verdict is Status.FAIL):
            loop.rejected.add(record.learner.traces)
            self._candidates[name] = self._unexplained[name] = None
            return
        is_weak, loop.was_one_step = _is_weak(learner, report), learner.moves.marks.decay == 0
        loop.is_settled, loop.next_probe = not is_weak, 4 * loop.ticks if is_weak else np.inf
        if not is_weak and report.passed and loop.later_records < MOST_LATER_RECORDS and _may_end_at_a_zero(record):
            loop.later_records, loop.next_probe = loop.later_records + 1, loop.ticks + LATER
            loop.runs_on_until = loop.ticks + LATER + 2 * PROBED
        self._keep(learner, report)

    def _keep(self, learner: ExplainedLearner, report: Report) -> None:
        """One report for each learner, which is known by the lines that write its numbers."""
        lines = _lines_of(learner.moves.record)
        for key, earlier in list(self._judged.items()):
            is_in_the_same_loop = earlier[0].moves.record.loop is learner.moves.record.loop
            if is_in_the_same_loop and (key <= lines or lines <= key):
                if _worth(*earlier) >= _worth(learner, report):
                    return
                del self._judged[key]
        self._judged[lines] = learner, report

    def _reports(self) -> list[tuple[ExplainedLearner, Report]]:
        """Where some learner is of the kind that was asked about, the others are held to their own kinds."""
        found, asked = list(self._judged.values()), self.options.algorithm
        is_any_asked = any(report.passed or asked in learner.family for learner, report in found)
        has_any_passed = any(report.passed for _, report in found)
        for at, (learner, report) in enumerate(found):
            is_another = asked not in learner.family or (report.behaves_as and has_any_passed)
            if asked and is_any_asked and not report.passed and is_another and learner.fit:
                with np.errstate(all="ignore"):
                    found[at] = learner, learner.report(replace(self.options, algorithm=None, accept=(), trace=None))
        return found


def _likeliest_first(name: str) -> tuple[bool, bool, str]:
    meaning = meaning_of(name.rpartition(".")[2], TABLES)
    return meaning != "traces", meaning is not None, name


def _lines_of(record: Record) -> frozenset[Line]:
    sites = {site for step in record.steps for site in step.writers if site.scales} | {record.loop}
    return frozenset((site.file, site.line) for site in sites)


def _is_weak(learner: ExplainedLearner, report: Report) -> bool:
    """Whether another stretch of the run may say more, as when this one had λ = 0 or λ = 1."""
    if report.verdict is Status.FAIL:
        return False
    is_unexercised = any(claim.id == "episodes-independent" and not claim.cases for claim in report.claims)
    return (
        is_unexercised or not report.passed or not learner.fit or learner.moves.marks.decay > learner.fit.gamma - 1e-4
    )


def _may_end_at_a_zero(record: Record) -> bool:
    """Whether episodes terminate while the table is still filling, so that a bootstrap there may not show yet."""
    half = len(record.steps) // 2
    filled = {*record.start.nonzero, *(key for step in record.steps[:half] for key in (*step.written, *step.drift))}
    is_filling = any(step.written.keys() - filled for step in record.steps[half:])
    return is_filling and any(step.end in (End.TERMINATED, End.LEFT) for step in record.steps)


def _worth(learner: ExplainedLearner, report: Report) -> tuple[bool, ...]:
    """A mismatch that is in doubt is not forgotten for a later stretch that passes."""
    return (
        report.verdict is Status.FAIL,
        bool(learner.share > 0.8 and report.counterexample),
        report.passed,
        not _is_weak(learner, report),
    )
