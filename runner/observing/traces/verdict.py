"""The report on one recorded learner."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import isclose

import numpy as np

from tracespec.model.algorithm import Algorithm
from tracespec.model.algorithms import ALGORITHMS
from tracespec.model.spec import Spec
from tracespec.observing.settings import Rate, held_to, is_round, rounded, settings_for
from tracespec.observing.traces.cases import CaseMaker
from tracespec.observing.traces.endings import Transitions
from tracespec.observing.traces.marks import possible_marks, with_one_decay
from tracespec.observing.traces.record import End, Record
from tracespec.observing.traces.td_errors import Errors, Fit, Moves, Schedule, best_fit
from tracespec.observing.traces.values import Actions, Values
from tracespec.observing.variables import Path, label, last_name
from tracespec.options import Options
from tracespec.reporting.reading import ReadingShown
from tracespec.reporting.report import Report
from tracespec.search.observed.evidence import ObservedEvidence
from tracespec.search.observed.examination import evidence_of, judge_steps
from tracespec.syntax.positions import position
from tracespec.verdict import Doubt, Status
from tracespec.vocabulary.lookup import meaning_of
from tracespec.vocabulary.patterns import TABLES, TRANSITION

LEAST_STEPS = 12
FITTED = 2e-5  # how near a fitted rate is to the true one, in single precision
FAMILIES = {  # by the update, and by whether the bootstrap is the greatest value
    ("plain", False): ("sarsa-lambda", "td-lambda"),
    ("true online", False): ("true-online-sarsa", "true-online-td"),
    ("plain", True): ("watkins-q", "naive-q"),
    ("true online", True): ("watkins-q", "naive-q"),
    ("Peng", True): ("peng-q",),
}
OBSERVABLE = tuple(dict.fromkeys(name for names in FAMILIES.values() for name in names))
NO_REWARD = "no number of the program's fits as the reward in its TD errors. Check its update with `tracespec check`"


@dataclass
class ExplainedLearner:
    """A record, with the account of its steps that explains most of them."""

    subject: str
    moves: Moves
    fit: Fit | None  # None if its TD errors cannot be explained

    @classmethod
    def of(cls, subject: str, record: Record) -> "ExplainedLearner | None":
        """None if it shows too little of any learner."""
        if len(record.steps) < LEAST_STEPS or sum(bool(step.written) for step in record.steps) < LEAST_STEPS / 2:
            return None
        record, best = with_one_decay(record), None
        values = Values(record)
        for variant, marks in ((each, marks) for each in record.variants() for marks in possible_marks(each)):
            if any(marks.visits):
                moves = Moves(variant, marks, values)
                fit = best_fit(moves)
                if best is None or (fit and fit.share > best.share):
                    best = cls(subject, moves, fit)
                if best.share > 0.9:
                    break
        return best

    @property
    def share(self) -> float:
        return self.fit.share if self.fit else 0

    @property
    def family(self) -> tuple[str, ...]:
        """The algorithms that its TD errors suggest, the likeliest first."""
        names = FAMILIES[(self.fit.errors.update, bool(self.fit.actions)) if self.fit else ("plain", False)]
        record = self.moves.record
        table = meaning_of(last_name(record.learner.table), TABLES)
        has_actions = any(meaning_of(last_name(path), TRANSITION) == "next_action" for path in record.steps[1].numbers)
        has_pairs = table == "q" or (table != "v" and has_actions)
        return tuple(sorted(names, key=lambda name: ALGORITHMS[name].pairs != has_pairs))

    def report(self, options: Options) -> Report:
        """Where only its TD errors are wrong, or only those are right, the other half may still show a fault."""
        if self.fit is None:
            return self._of_its_traces_alone(options)
        report = self._judged(self.fit, options)
        if report.counterexample is None or report.behaves_as:
            return report
        alone = self._judged(self._with_any_rewards(self.fit), options)
        if alone.counterexample and alone.faults:
            return replace(alone, remarks=[*alone.remarks, "Its TD errors are wrong too, in a way that has no name."])
        if self.share < 0.5 or (
            alone.counterexample is None and (self.fit.actions or report.spec.algorithm.name not in self.family)
        ):
            reason = "the TD errors of some steps are not explained. Check its update with `tracespec check`"
            return replace(report, doubts=[Doubt(reason), *report.doubts])
        return report

    def _of_its_traces_alone(self, options: Options) -> Report:
        moves, constants = self.moves, self.moves.record.constants
        alpha, gamma = (next(iter(settings_for(name, constants).values()), 0) or 1.0 for name in ("alpha", "gamma"))
        actions, bootstraps = next(moves.bootstraps())
        fit = Fit(
            errors=Errors("plain", moves.at_visit, moves.own),
            bootstraps=bootstraps,
            actions=actions,
            schedule=Schedule(np.ones(len(bootstraps))),
            rewards=bootstraps,
            reward_source=None,
            alpha=alpha,
            gamma=gamma,
            tolerances=moves.tolerances,
        )
        report = self._judged(self._with_any_rewards(fit), options)
        is_sure = report.faults and report.counterexample and moves.marks.is_binary and moves.marks.decay
        if is_sure:
            return replace(
                report, remarks=[*report.remarks, "Its TD errors are not explained, and are taken as they are."]
            )
        doubts = [Doubt(NO_REWARD), *report.doubts]
        if report.faults:
            return replace(report, doubts=doubts)
        # The rewards were made up, so no claim can be said to hold or to fail.
        return Report(
            subject=self.subject,
            options=options,
            spec=report.spec,
            claims=[],
            doubts=doubts,
            reading=report.reading,
            is_of_a_program=True,
        )

    def _with_any_rewards(self, fit: Fit) -> Fit:
        """With whatever reward explains each step's TD error, so that only the traces are judged."""
        futures = np.where(self.moves.is_end, 0, fit.bootstraps)
        return replace(fit, rewards=fit.targets - fit.gamma * futures, reward_source=None)

    def _judged(self, fit: Fit, options: Options) -> Report:
        record, constants = self.moves.record, self.moves.record.constants
        gamma = held_to("gamma", fit.gamma, constants, FITTED)
        lam = held_to("lam", self.moves.marks.decay / fit.gamma, constants, FITTED)
        if gamma.fitted is not None and lam.fitted is not None:
            lam = held_to("lam", self.moves.marks.decay / (gamma.number or 1), constants, FITTED)
        alpha, transitions = self._alpha(fit), Transitions(self.moves, fit)
        played = [transitions.at(t) for t in range(len(record.steps))]

        def evidence_for(algorithm: Algorithm) -> tuple[ObservedEvidence, list[Spec]]:
            actions = self._actions(fit) if algorithm.pairs else None
            maker = CaseMaker(self.moves, fit, played, actions, alpha.number, gamma.number, lam.number)
            return evidence_of(list(maker.cases()), algorithm, maker.domain, options)

        names = [options.algorithm] if options.algorithm else self.family
        tried = [evidence_for(ALGORITHMS[name]) for name in names]
        evidence, expected = next((each for each in tried if each[0].first_explaining(each[1])), tried[0])
        report = judge_steps(self.subject, options, evidence, expected)
        is_only_at_ends = [found.fault.name for found in report.faults] == ["bootstraps-from-terminal"]
        rates = {"alpha": alpha, "gamma": gamma, "lam": lam}
        unjudged = sum(
            step.follows and visit is None for step, visit in zip(record.steps, self.moves.marks.visits, strict=True)
        )
        return replace(
            report,
            reading=self._reading(fit, rates, list(transitions.remarks)),
            doubts=[
                *transitions.doubts,
                *(transitions.terminal_doubts if is_only_at_ends else ()),
                *self._doubts(fit, rates, unjudged, options.accept),
            ],
            lookalikes=[name for name in names if ALGORITHMS[name].pairs != report.spec.algorithm.pairs]
            * report.passed,
            not_checked=[*report.not_checked, "how it picks its actions", *self._gaps(report, lam)],
        )

    def _gaps(self, report: Report, lam: Rate) -> Iterator[str]:
        yield f"λ other than {lam.number:.6g}"
        if " or " in (kinds := report.conventions.get("trace", "")):
            yield f"whether its trace is {kinds}, since no revisit showed it"
        if self.moves.record.idle_starts[1] > 2:
            yield "the iteration that learns nothing, with which its episodes begin"

    def _alpha(self, fit: Fit) -> Rate:
        """A setting may be shared among features. One that is γλ too large shows a decay in the wrong place."""
        constants, decay = self.moves.record.constants, self.moves.marks.decay
        named = {(): 1.0} if fit.schedule.source else settings_for("alpha", constants)
        rate = held_to("alpha", fit.alpha, {} if fit.schedule.source else constants, FITTED)
        if rate.source and rate.fitted is None:
            return rate
        for path, number in named.items():
            if 0 < decay < 1 and isclose(number * decay, fit.alpha, rel_tol=FITTED):
                return Rate(number, label(path) if path else None, fit.alpha)
        shared = (
            n / round(n / fit.alpha)
            for n in named.values()
            if n >= fit.alpha / 2 + 1e-30 and is_round([n / fit.alpha], FITTED, 0)
        )
        return Rate(next(shared, rounded(fit.alpha, FITTED)))

    def _actions(self, fit: Fit) -> Actions:
        """Where the bootstrap does not say, those among which a wrong one is found most often."""
        if fit.actions or not self.moves.actions:
            return fit.actions or Actions()
        implied = (fit.targets - fit.rewards) / fit.gamma

        def found(actions: Actions) -> int:
            following = ((t, x) for t, x in enumerate(self.moves.following) if x and not self.moves.is_end[t])
            rows = ((t, actions.values(self.moves.values, t, x)) for t, x in following)
            return sum(min(abs(value - implied[t]) for value in row) <= 3 * fit.slack[t] for t, row in rows)

        return max(self.moves.actions, key=found)

    def _doubts(self, fit: Fit, rates: dict[str, Rate], unjudged: int, accepted: Sequence[str]) -> Iterator[Doubt]:
        record, alpha, lam = self.moves.record, rates["alpha"], rates["lam"]
        steps = record.steps
        named = [n for n in settings_for("alpha", record.constants).values() if n and not fit.schedule.source]
        reasons = {
            "its traces outlive an episode, though no update showed that": any(
                step.position == 1
                and visit
                and step.traces.keys() - visit.keys()
                and steps[t - 1].end is not End.EXHAUSTED
                for t, (step, visit) in enumerate(zip(steps, self.moves.marks.visits, strict=True))
                if step.follows and steps[t - 1].end and "trace-survives-episode" not in accepted
            ),
            "its episodes begin with several iterations that learn nothing, where one would do": (
                sum(episodes for idle, episodes in record.idle_starts.items() if idle > 1) > 2
            ),
            "no episode was seen to end, so its last step and the resetting of its traces are not checked": (
                record.has_episodes and not any(step.end for step in steps)
            ),
            "it learns from one more step after its own flag says that an episode is over": _outlives_its_flag(record),
            "its values stop being finite numbers": record.has_diverged,
            "it does not learn from the step that terminates an episode": record.unlearnt_ends > 0,
            f"what {unjudged} of its steps visited cannot be told from its traces": unjudged > 0,
            f"its step size is {fit.alpha:.6g}, which does not follow from its own α": bool(named)
            and not alpha.source
            and not any(_is_a_share(fit.alpha, number, record.constants.values()) for number in named),
            "its TD errors fit only with rewards other than its own": self._has_other_rewards(fit),
            "its step size is over 1": self.moves.marks.is_a_table
            and np.nanmax(alpha.number * fit.schedule.shares) > 1 + FITTED,
            f"its traces decay as if λ = {lam.number:.6g}, which is none of its settings": not lam.source
            and not (lam.number <= 1 and is_round([lam.number], FITTED, digits=4)),
        }
        yield from (Doubt(reason, Status.PASS) for reason, holds in reasons.items() if holds)

    def _has_other_rewards(self, fit: Fit) -> bool:
        """Whether it has a variable that is called the reward, and the fit took other numbers."""
        numbers = self.moves.numbers.items()
        named = [series for path, series in numbers if meaning_of(last_name(path), TRANSITION) == "reward"]
        is_known = np.isfinite(fit.rewards)
        agree = (2 * np.isclose(series, fit.rewards).sum() >= is_known.sum() for series in named)
        return fit.reward_source is None and bool(named) and not any(agree)

    def _reading(self, fit: Fit, rates: dict[str, Rate], remarks: list[str]) -> ReadingShown:
        record = self.moves.record
        table = "q" if self.moves.marks.is_a_table else "w"
        meanings = {label(record.learner.traces): "traces", label(record.learner.table): table}
        words = dict(zip(meanings, ["the traces", "the table" if table == "q" else "the weights"], strict=True))
        if source := fit.reward_source:
            name = label(source[:-1] if source[:-1] in record.steps[1].numbers else source)
            meanings[name], words[name] = "reward", "the reward"
        described = [rate.described(name) for name, rate in rates.items()]
        if source := fit.schedule.source:
            described[0] = f"a step size that follows `{last_name(source)}`"
        loop = position(record.loop.file, record.loop.line)
        return ReadingShown(
            meanings=meanings,
            words=words,
            remarks=[f"Its steps are those of the loop at {loop}, with {'; '.join(described)}.", *remarks],
        )


def _outlives_its_flag(record: Record) -> bool:
    """Whether a flag such as `next_state.terminal` is set at the steps that come just before an episode's last."""
    is_before_the_last: dict[Path, list[bool]] = {}
    for step, after in pairwise(record.steps):
        for path, number in step.numbers.items() if after.follows and not step.end else ():
            was_set_at_the_update = number and isinstance(path[-1], str)
            if was_set_at_the_update and meaning_of(last_name(path), TRANSITION) in ("done", "terminated"):
                is_before_the_last.setdefault(path, []).append(bool(after.end))
    return any(len(found) > 2 and np.mean(found) > 0.9 for found in is_before_the_last.values())


def _is_a_share(step_size: float, alpha: float, constants: Iterable[float]) -> bool:
    """As when α is shared among tilings. α / α and α² are mistakes."""
    if step_size > alpha * (1 + FITTED) or isclose(alpha * alpha, step_size):
        return False
    divisor = alpha / step_size
    return is_round([divisor], FITTED, 0) or any(isclose(divisor, each, rel_tol=FITTED) for each in constants)
