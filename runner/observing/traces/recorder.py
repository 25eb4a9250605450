"""Recording a learner's steps. A step is an iteration of its loop that marks the traces or moves the table."""

from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise
from math import isclose, isfinite
from traceback import walk_stack
from types import FrameType

from tracespec.libraries import is_library
from tracespec.observing.instrumenting import Site
from tracespec.observing.traces.finding import Learner
from tracespec.observing.traces.record import End, LearnerStep, Record
from tracespec.observing.traces.snapshots import EMPTY, Entries, Snapshot, snapshot
from tracespec.observing.variables import NUMBERS, Path, as_float, last_name, reachable, resolve, variables_of
from tracespec.vocabulary.rates import rate_named

ENOUGH_MOVES, ENOUGH_ENDS = 80, 6  # moves that bootstrap
ENOUGH_REVISITS, MOST_ENDS = 4, 30
ENOUGH_TIME_LIMITS = 4  # to tell a dropped bootstrap from values that happen to be 0
MOST_KEPT, MOST_SEEN = 600, 5000  # steps
MOST_ENTRIES_KEPT = 1_000_000
MOST_ENTRIES_COPIED = 150_000_000  # which bounds the time that a large table takes
FIRST_EPISODE_ALLOWANCE = 6  # multiplies MOST_ENTRIES_COPIED until a second episode has begun
MOST_LOOKS = 12  # at the traces, within one step
FIRST_STEPS = 3  # of each episode, which are kept like its last
SMALL_TRACE = 0.11  # which may be dropped as the others decay


@dataclass
class _Step:
    """With whole snapshots, until it is known whether it is kept."""

    before: Snapshot
    traces: list[Snapshot]
    numbers: dict[Path, float] = field(default_factory=dict)
    writers: set[Site] = field(default_factory=set)
    after: Snapshot = EMPTY
    counts: dict[Path, Snapshot] = field(default_factory=dict)
    number: int = 0
    position: int = 0
    moves: bool = False
    end: End | None = None
    updated_at: int | None = None  # the snapshot of the traces that the table's update ended with

    def marked(self) -> int | None:
        """The last snapshot of the traces that is no mere decay of the one before."""
        last = self.traces[-1].nonzero
        changes = reversed(list(enumerate(pairwise(self.traces), start=1)))
        return next((at for at, (old, new) in changes if not _is_a_decay(old.nonzero, new.nonzero, last)), None)

    def revisits(self) -> bool:
        """Whether it marked an entry that had a trace."""
        at = self.marked()
        old, new = (self.traces[at - 1].nonzero, self.traces[at].nonzero) if at else ({}, {})
        return any(abs(new.get(key, 0)) > abs(trace) for key, trace in old.items())


class Recorder:
    def __init__(self, learner: Learner, loop: Site, frame: FrameType) -> None:
        self.learner, self._frame = learner, frame
        self._names = {last_name(learner.traces), last_name(learner.table)}
        table = self._snapshot(learner.table)
        self.record = Record(learner, loop, table, table)
        self.is_finished = self.is_in_the_loop = False
        self._open: _Step | None = None
        self._recent: deque[_Step] = deque(maxlen=4)
        self._rates: dict[Path, float] = {}
        self._varying: set[Path] = set()
        self._seen = self._position = self._moves = self._ends = self._entries_kept = self._entries_copied = 0
        self._revisits = self._idle = 0
        self._has_moved = self._keeps_the_next = False
        self._gyms_end: End | None = None
        self._how_it_was_left = End.LEFT
        self._has_unlearnt_step = self._has_stepped = self._was_reset = self._has_begun_outside = False

    def is_concerned_with(self, site: Site) -> bool:
        return not self._names.isdisjoint(site.names)

    def begin_iteration(self, frame: FrameType, is_first: bool) -> None:
        self._close()
        is_a_pause = self._gyms_end is End.TRUNCATED and not self._was_reset
        if is_first and not is_a_pause and not self._has_begun_outside:
            self._end_episode(self._how_it_was_left)
        self._has_begun_outside = False
        self._frame, self.is_in_the_loop = frame, True
        self._begin()

    def leave_loop(self, is_exhausted: bool) -> None:
        """What follows the loop may hold the episode's last update, or its only one if the loop had no iteration."""
        self._close()
        if not self.is_in_the_loop:
            self._end_episode(self._how_it_was_left)
        self._has_begun_outside = False
        self._how_it_was_left, self.is_in_the_loop = End.EXHAUSTED if is_exhausted else End.LEFT, False
        self._begin()

    def on_reset(self) -> None:
        self._was_reset = True
        if self.is_in_the_loop:
            self._close()
            self._end_episode(End.TRUNCATED)
            self._begin()

    def on_step(self, terminated: bool) -> None:
        if self.is_in_the_loop:
            self._gyms_end = End.TERMINATED if terminated else End.TRUNCATED
            self._has_stepped, self._was_reset = True, False

    def after(self, site: Site, frame: FrameType) -> None:
        if (step := self._open) is None or len(step.traces) > MOST_LOOKS:
            return
        changes_traces = last_name(self.learner.traces) in site.names and self._look(step)
        if last_name(self.learner.table) in site.written and last_name(self.learner.traces) in site.names:
            step.updated_at = len(step.traces) - 1
        if (changes_traces or not self._names.isdisjoint(site.written)) and site not in step.writers:
            step.writers.add(site)
            self._note_numbers(step, frame)
        if changes_traces and not step.traces[-1].nonzero and not self.is_in_the_loop and self._gyms_end is None:
            self._begin_an_episode_outside()

    def _begin_an_episode_outside(self) -> None:
        """The traces were cleared between two runs of the loop, so a further update belongs to the next episode."""
        self._close()
        self._end_episode(self._how_it_was_left)
        self._has_begun_outside = True
        self._begin()

    def _snapshot(self, path: Path) -> Snapshot:
        return snapshot(resolve(self._frame, path)) or EMPTY

    def _begin(self) -> None:
        self._open = _Step(self._snapshot(self.learner.table), [self._snapshot(self.learner.traces)])

    def _look(self, step: _Step) -> bool:
        """Whether the traces have changed."""
        traces = self._snapshot(self.learner.traces)
        if has_changed := not traces.is_same(step.traces[-1]):
            step.traces.append(traces)
        return has_changed

    def _note_numbers(self, step: _Step, innermost: FrameType) -> None:
        """A name that is given a second number within the step has that under another path."""
        for frame, _ in walk_stack(innermost):
            if not is_library(frame.f_code.co_filename):
                for path, held in reachable(variables_of(frame, every_global=False), depth=3):
                    number = as_float(held) if isinstance(held, NUMBERS) else None
                    if number is not None and step.numbers.setdefault(path, number) != number:
                        step.numbers[*path, 0] = number
            if frame is self._frame:
                return

    def _close(self) -> None:
        step, self._open = self._open, None
        if step is None or self.is_finished:
            return
        self._look(step)
        step.after = self._snapshot(self.learner.table)
        step.moves = not step.after.is_same(step.before)
        is_marked = ((step.moves or step.updated_at is not None) and self.is_in_the_loop) or step.marked() is not None
        has_stepped, self._has_stepped = self._has_stepped, False
        self._entries_copied += step.after.size + step.traces[-1].size
        if not is_marked or not (self.is_in_the_loop or step.moves):
            self._has_unlearnt_step |= has_stepped
            self._idle += self.is_in_the_loop and self._has_moved and not self._position
            self._seen += self.is_in_the_loop
            self.is_finished = self._has_enough()
            return
        if self.is_in_the_loop:
            self._note_numbers(step, self._frame)
        if not self._position:
            self.record.idle_starts[self._idle] += 1
        step.counts = {path: self._snapshot(path) for path in self.learner.counts}
        self._seen, self._position, self._has_unlearnt_step = self._seen + 1, self._position + 1, False
        step.number, step.position = self._recent[-1].number + 1 if self._recent else 1, self._position
        if self._has_other_rates(step):
            self.is_finished = True
            return
        self._recent.append(step)
        if step.moves and not self._has_moved:
            self._has_moved, self._seen = True, 0
        is_wanted = self._has_moved and self._position <= FIRST_STEPS and self._ends < MOST_ENDS
        is_wanted |= self._has_moved and len(self.record.steps) < ENOUGH_MOVES
        is_wanted |= step.moves and self._moves < 2 * ENOUGH_MOVES and (self._position > 1 or self._ends < MOST_ENDS)
        if step.moves and self._revisits < ENOUGH_REVISITS and step.revisits():
            is_wanted, self._revisits = True, self._revisits + 1
        if is_wanted or self._keeps_the_next:
            self._keep_recent()
        self._keeps_the_next = is_wanted
        self.is_finished |= self._has_enough()

    def _end_episode(self, end: End) -> None:
        if self._position and not self.is_finished:
            end = self._gyms_end or end
            if end is End.TERMINATED and self._has_unlearnt_step:
                end, self.record.unlearnt_ends = End.TRUNCATED, self.record.unlearnt_ends + 1
            self._recent[-1].end = end
            is_kept = bool(self.record.steps) and self.record.steps[-1].number == self._recent[-1].number
            if is_kept or (self._has_moved and self._ends < MOST_ENDS):
                self._keep_recent()
                self.record.steps[-1].end, self._ends = end, self._ends + 1
        self._position, self._gyms_end, self._has_unlearnt_step = 0, None, False
        self._idle = 0

    def finish(self) -> Record:
        if not self.is_in_the_loop:
            self._close()
            self._end_episode(self._how_it_was_left)
        self.is_finished, self._open = True, None
        return self.record

    def _has_other_rates(self, step: _Step) -> bool:
        """As when a sweep has gone on to its next λ."""
        rates = {path: n for path, n in step.numbers.items() if rate_named(last_name(path)) in ("gamma", "lam")}
        changed = {path for path, number in rates.items() if self._rates.get(path, number) != number}
        self._rates |= rates
        self._varying |= changed if step.position > 1 else set()  # such as a power of γ
        return bool(changed - self._varying) and self._ends > 0

    def _has_enough(self) -> bool:
        is_enough = self._moves >= ENOUGH_MOVES and self._ends >= ENOUGH_ENDS and self._position > 1
        is_one_step = all(step.was_cleared for step in self.record.steps[-FIRST_STEPS * 10 :]) if is_enough else False
        is_enough &= self._revisits >= ENOUGH_REVISITS or is_one_step or self._seen > MOST_SEEN / 2
        if is_enough and self._ends < MOST_ENDS:
            is_enough = not 0 < sum(step.end is End.TRUNCATED for step in self.record.steps) < ENOUGH_TIME_LIMITS
        is_full = len(self.record.steps) >= MOST_KEPT or self._entries_kept > MOST_ENTRIES_KEPT
        has_a_second_episode = self._ends > 1 or (self._ends == 1 and self._position > FIRST_STEPS)
        allowance = FIRST_EPISODE_ALLOWANCE if self.record.has_episodes and not has_a_second_episode else 1
        is_long = (
            self._seen >= (MOST_SEEN if self._has_moved or self.learner.is_sure else MOST_SEEN / 20)
            or self._entries_copied > allowance * MOST_ENTRIES_COPIED
        )
        return is_enough or is_full or is_long or self.record.has_diverged

    def _keep_recent(self) -> None:
        record = self.record
        for step in self._recent:
            if not record.steps or step.number > record.steps[-1].number:
                record.steps.append(kept := self._sparse(step))
                self._moves += step.position > 1 and kept.follows and bool(record.steps[-2].written)
                record.latest = step.after
                record.has_diverged |= any(
                    not isfinite(n) and isfinite(step.before.get(k) or 0) for k, n in kept.written.items()
                )
                self._entries_kept += len(kept.traces) + len(kept.drift) + len(kept.written)

    def _sparse(self, step: _Step) -> LearnerStep:
        at, steps = step.marked(), self.record.steps
        if at is None:  # a replacing trace may be marked and stay as it was
            at = next((at for at, traces in enumerate(step.traces) if traces.nonzero), 0)
        traces = step.traces[at].nonzero
        return LearnerStep(
            number=step.number,
            follows=bool(steps) and steps[-1].number == step.number - 1,
            traces=traces,
            was_cleared=any(not earlier.nonzero for earlier in step.traces[:at]),
            traces_at_update=step.traces[step.updated_at].nonzero
            if step.updated_at is not None and step.updated_at < at
            else None,
            drift=step.before.changed_since(self.record.latest),
            written=step.after.changed_since(step.before),
            counts={path: _counts_for(traces, counts) for path, counts in step.counts.items()},
            numbers=step.numbers,
            writers=frozenset(step.writers),
            end=step.end,
            position=step.position,
        )


def _is_a_decay(old: Entries, new: Entries, last: Entries) -> bool:
    """Small traces that are gone by the `last` snapshot of the step need not have decayed first."""
    if not new or not new.keys() <= old.keys():
        return not new
    new = {key: trace for key, trace in new.items() if key in last or trace != old[key] or trace > SMALL_TRACE} or new
    largest = max(new, key=lambda key: abs(new[key]))
    ratio = new[largest] / old[largest]
    kept = all(isclose(number, ratio * old[key], rel_tol=1e-5, abs_tol=1e-30) for key, number in new.items())
    return ratio <= 1 and kept and all(abs(ratio * old[key]) < SMALL_TRACE for key in old.keys() - new.keys())


def _counts_for(traces: Entries, counts: Snapshot) -> Entries:
    """A count is of a pair, or else of its state."""
    return {key: counts.get(key) or counts.get(key[:-1]) or 0.0 for key in traces}
