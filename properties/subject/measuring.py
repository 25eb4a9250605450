"""Measuring traces from values alone: raising the last reward by b moves each entry by αb times its trace."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from tracespec.properties.case import Case
from tracespec.properties.claim import NotExercised
from tracespec.properties.subject.narrowing import on_policy, one_action, one_episode, tabular
from tracespec.properties.subject.traits import Trait
from tracespec.properties.subject.trial import Array, Setting, Trial
from tracespec.reference.episodes import Number, episodes


@dataclass(frozen=True)
class Measurement:
    """The traces at the last step of an episode. An entry is known by its position in the subject's outputs."""

    trial: Trial
    case: Case
    traces: Array
    tolerance: float
    visits: list[int]  # the entry that each step visited

    @property
    def entries(self) -> range:
        return range(len(self.traces))

    @property
    def last_visited(self) -> int:
        return self.visits[-1]

    def steps_since_visits(self, entry: int) -> list[int]:
        return [age for age, visited in enumerate(reversed(self.visits)) if visited == entry]

    def assume_a_revisit(self) -> None:
        """With none, every kind of trace is the same."""
        if len(set(self.visits)) == len(self.visits):
            raise NotExercised

    def require_traces(self, expected: Sequence[Number], complaint: str) -> None:
        about = f"{complaint} (the numbers below are traces)"
        self.trial.require_close(self.case, self.traces, [np.array(expected, self.traces.dtype)], self.tolerance, about)
        self.trial.require_resolution(self.case, effect=min(1, self.case.step_alphas[-1]) / 8)

    def require_traces_up_to(self, bound: Number, complaint: str) -> None:
        self.require_traces([min(trace, bound) for trace in self.traces], complaint)


def measure(trial: Trial, case: Case) -> Measurement:
    base = trial.run(case)
    bump = 4 * max(1, ceil(trial.magnitude(base.case)))
    raised = trial.run(case.with_step(-1, reward=case.steps[-1].reward + bump))
    actions, raised_actions = ([step.action for step in result.case.steps] for result in (base, raised))
    if actions != raised_actions or len(actions) != len(case.steps) or len(episodes(base.case.steps)) > 1:
        raise NotExercised  # a loop took another path, or ended the episode itself
    if base.case.alphas != raised.case.alphas:
        raise NotExercised  # its step size depends on the reward
    trial.tolerance(base.case)
    entries = list(case.vectors or case.values)
    estimates = trial.setting.has(Trait.ESTIMATES)
    visits = [t if estimates else entries.index(case.entry(step)) for t, step in enumerate(base.case.steps)]
    unit = base.case.step_alphas[-1] * bump
    traces = (raised.outputs - base.outputs) / unit
    return Measurement(trial, base.case, traces, 2 * trial.tolerance(raised.case) / unit, visits)


def measurable(case: Case) -> Case:
    """One on-policy episode, with steps and a decay large enough to measure."""
    case = on_policy(one_episode(tabular(case)))
    return case.but(alpha=0.5, gamma=max(case.gamma, 0.5), lam=max(case.lam, 0.25))


def without_cuts(setting: Setting, case: Case) -> Case:
    """A loop's two runs take the same path, and no algorithm cuts a trace, when there is only one action."""
    cuts_or_wanders = setting.has(Trait.ACTS) or setting.has(Trait.ACTIONS_CUT)
    return one_action(measurable(case)) if cuts_or_wanders else measurable(case)


def needs_trace(setting: Setting, *kinds: str) -> str | None:
    """Why a trace of one of these kinds cannot be measured on the subject, or None if it can."""
    if setting.trace not in kinds:
        return f"it is held to {setting.trace} traces"
    if setting.has(Trait.UNEVEN_STEP_SIZES):
        return "its entries move by different step sizes, so its values do not show the trace"
    marks_late = setting.has(Trait.MARKS_LATE) and setting.trace != "accumulating"
    return "it marks after the update, so its values do not show the trace" if marks_late else None
