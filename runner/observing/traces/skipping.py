"""Leaving loops that show nothing new, such as a warm-up or the rest of a sweep.

Work is counted in iterations and updates, and not in seconds, so that every machine skips the same.
"""

from tracespec.observing.instrumenting import Site
from tracespec.observing.observer import LoopRun

PATIENCE = 15_000  # work with nothing new, after which a loop is left
LESS_PATIENCE = 600  # for a loop that has been left before, or that holds one, or a learner that has been judged
SHORT = 25  # iterations; such a loop may be a sweep whose second setting is the first to show anything


def is_short(run: LoopRun) -> bool:
    return run.length is not None and run.length <= SHORT


class Skipping:
    def __init__(self) -> None:
        self.work = 0
        self.updates = 0
        self.skipped: dict[Site, None] = {}
        self._last_news = 0
        self._known: set[Site] = set()

    @property
    def work_since_news(self) -> int:
        return self.work - self._last_news

    def note_news(self, runs: list[LoopRun]) -> None:
        """Code has run for the first time, or a learner is being recorded."""
        self._last_news = self.work
        for run in runs:
            run.notes["news"] = run.count

    def note_known(self, runs: list[LoopRun]) -> None:
        self._known.update(run.site for run in runs)

    def should_leave(self, run: LoopRun) -> bool:
        """One that has made no update is given longer, since it may be building something."""
        if run.count == 1:
            run.notes.update(work=self.work, updates=self.updates)
        stale = self.work - max(run.notes["work"], self._last_news)
        if stale < LESS_PATIENCE or not run.site.has_calls:
            return False
        is_learning = self.updates > run.notes["updates"] or run.length is None
        patience = LESS_PATIENCE if run.site in self._known else PATIENCE if is_learning else 10 * PATIENCE
        return stale >= patience and run.count - run.notes.get("news", 0) > 1 + is_short(run)

    def note_skip(self, run: LoopRun, runs: list[LoopRun]) -> None:
        self.skipped[run.site] = None
        self.note_known(runs)
