"""What may stand between an estimator's numbers and a verdict."""

import ast
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from tracespec.calling.estimators.call import EstimatorCall
from tracespec.checking.doubts import about_an_unset_rate
from tracespec.fitting.estimators import EstimatorFitter
from tracespec.reading.estimators.forms import BOOTSTRAPS, annotated_kinds
from tracespec.reading.estimators.outputs import asked_kind, family_of
from tracespec.reading.rates import unread_rate
from tracespec.reading.reading import EstimatorReading, NameReading, Place
from tracespec.reading.rollouts import Rollout
from tracespec.reporting.report import Report
from tracespec.syntax.nodes import parts_of
from tracespec.syntax.source import last_name
from tracespec.syntax.variables import is_indexed, variables_in
from tracespec.verdict import Doubt, Status
from tracespec.vocabulary.lookup import matches, meaning_of
from tracespec.vocabulary.meanings import NUMBERS, says
from tracespec.vocabulary.patterns import OUTPUTS, PLAIN_SUMS, PROMISES_LAMBDA

IS_IT_ONE_EPISODE = (
    "it is right only if each batch is one episode, and no collector was found that shows it. Is it? "
    "If so: --read rollout=one_episode. If not: --read rollout=whole_episodes or --read rollout=fixed_steps"
)
CAN_IT_END_MID_EPISODE = (
    "it is right only if each batch ends with an episode's end, and no collector was found that shows it. Does it? "
    "If so: --read rollout=whole_episodes. If not: --read rollout=fixed_steps"
)
AT_THE_WINDOWS_END = {"window-bootstraps-from-own-state", "window-end-as-termination"}
AT_THE_LAST_FLAG = {"last-flag-ignored"}


def may_be_one_episode(callee: EstimatorCall) -> bool:
    """A function with no collector in sight is held to what it takes: end flags, and so several episodes."""
    rollout = callee.reading.rollout
    return rollout is not None and rollout.spans_episodes is None


def of_a_pass(callee: EstimatorCall, fitter: EstimatorFitter) -> Iterator[Doubt]:
    reading, output, asked = callee.reading, callee.output, fitter.algorithm
    reasons = list(_lacks_a_rate(callee))
    if (wanted := asked_kind(reading, asked)) not in (None, output.kind) and not _stands_for(str(wanted), callee):
        held_to = family_of(reading, asked)[output.kind]
        reasons.insert(
            0, f"it gives no {wanted}. What it does give, `{output.label}`, is right: check it --as {held_to}"
        )
    if held := [
        name for name in reading.names if name.meaning in ("ones", "zeros") and name.is_read and not name.is_pinned
    ]:
        options = " ".join(f"--read {name.label}={name.meaning}" for name in held)
        reasons.append(
            f"`{held[0].label}` could only be given {held[0].meaning}. To check it so and no further: {options}"
        )
    twins = twins_in(reading) if callee.routine.usage.text else []
    if unread := next((name.label for name in twins if not name.is_read and not name.is_pinned), None):
        reasons.append(f"it never reads `{unread}`. If that is meant: --read {unread}=default")
    reasons += _relies_on_its_collector(callee)
    reasons += _is_unpacked_the_wrong_way(callee)
    rewards = next((name for name in reading.names if name.meaning == "rewards" and not name.is_pinned), None)
    if rewards and reading.form.has_a_spare_row and "discounts" in reading.meanings:
        reasons.append(
            f"it drops the last row of `{rewards.label}`, which is wrong if a row's reward is for arriving there, "
            f"as in many world models. Is it? If so: --read {rewards.label}=previous_rewards. "
            f"If not: --read {rewards.label}=rewards"
        )
    if reading.form.has_a_spare_row and "last_row" not in fitter.pins.given and _adds_to_its_values(callee):
        reasons.append(
            "it gives no result for its last row, though it adds a value after that row. "
            "If the last row is a step, that is a mistake. If it is there only for its value: --read last_row=bootstrap"
        )
    types = reading.form.types
    if not types.heeds_annotations and annotated_kinds(reading, callee.code) and "arrays" not in fitter.pins.given:
        reasons.append(
            f"it does not run on what its annotations ask for. If they are wrong: --read arrays={types.data}"
        )
    yield from (Doubt(reason, Status.PASS) for reason in reasons)
    yield from about_an_unset_rate(reading, callee.code)


def _adds_to_its_values(callee: EstimatorCall) -> bool:
    """As `values + [0]` and `np.append(values, 0)` do, so that its last row cannot be meant as the bootstrap."""
    labels = {name.label for name in callee.reading.names if name.meaning == "values"}
    for _, node in callee.routine.usage.nodes():
        match node:
            case ast.BinOp(first, ast.Add(), ast.List([_])) | ast.List([ast.Starred(first), _]):
                pass
            case ast.Call(ast.Attribute(attr="append"), [first, _]) | ast.Call(ast.Attribute(first, "append"), [_]):
                pass
            case ast.Call(ast.Attribute(attr="cat" | "concatenate" | "hstack" | "vstack"), [joined, *_]):
                first = parts_of(joined)[0]
            case _:
                continue
        if labels & variables_in(first) and not is_indexed(first):
            return True
    return False


def _relies_on_its_collector(callee: EstimatorCall) -> Iterator[str]:
    """What code never reads is no input of it, so the lack has to be looked for."""
    reading, rollout, lifted = callee.reading, callee.reading.rollout, callee.code.lifted
    if not rollout or "token_mask" in reading.inputs or (rollout.is_of_text and reading.form.batch == "batch-first"):
        return
    if lifted and lifted.is_a_whole_function and not rollout.evidence:  # so it is held to what it takes
        return
    if lifted and rollout.spans_episodes is None and not reading.sees_episodes_end:
        yield IS_IT_ONE_EPISODE
    may_be_cut = rollout.cuts_episodes or (rollout.cuts_episodes is None and rollout.spans_episodes is not False)
    if may_be_cut and (rollout.has_a_critic or "values" in reading.inputs) and not reading.has_a_bootstrap:
        yield CAN_IT_END_MID_EPISODE


def _is_unpacked_the_wrong_way(callee: EstimatorCall) -> Iterator[str]:
    """As by `returns, advantages = gae(...)`, where the function ends in `return advantages, returns`."""

    def kinds(names: Iterable[str]) -> list[str | None]:
        meanings = (meaning_of(name, OUTPUTS) for name in names)
        return ["returns" if meaning == "discounted_sums" else meaning for meaning in meanings]

    returned = next(iter(callee.reading.returned), ())
    if not {"advantages", "returns"} <= set(kinds(returned)):
        return
    for site, call in callee.routine.calls():
        match site.statement:
            case ast.Assign([ast.Tuple(targets)], value) if value is call and len(targets) == len(returned):
                pairs = set(zip(kinds(returned), kinds(map(last_name, targets)), strict=True))
                if {("advantages", "returns"), ("returns", "advantages")} <= pairs:
                    yield (
                        f"it gives `{', '.join(returned)}`, and {site.position} takes them as "
                        f"`{', '.join(map(ast.unparse, targets))}`. Swap them there"
                    )


def _stands_for(kind: str, callee: EstimatorCall) -> bool:
    """Whether its returns are made from advantages that it does not keep, or it is one branch among several."""
    if callee.code.lifted and callee.code.lifted.is_one_of_several:
        return True
    names = callee.routine.usage.local_names
    return (
        kind == "advantages"
        and "lam" in callee.reading.inputs
        and any(meaning_of(name, OUTPUTS) == kind for name in names)
    )


def of_a_failure(
    callee: EstimatorCall, fitter: EstimatorFitter, report: Report, is_first: bool, is_right_as: Callable[[str], bool]
) -> Iterator[Doubt]:
    """`is_first` says whether the failing output is the one that was asked about."""
    if not callee.output.is_pinned:
        about_its_kind = _may_be_another_kind if is_first else _may_be_something_else
        yield from (Doubt(reason, Status.FAIL) for reason in about_its_kind(callee, fitter, is_right_as))
    reasons = (_may_be_meant(callee, report), _lacks_a_rate(callee), _is_in_an_odd_form(callee, fitter, report))
    yield from (Doubt(reason, Status.FAIL) for found in reasons for reason in found)


def twins_in(reading: EstimatorReading) -> list[NameReading]:
    """Parameters that are given the same number as another, so that a mix-up of the two cannot show."""
    given = [name for name in reading.names if name.place is Place.ARGUMENT and name.meaning in NUMBERS]
    return [name for name in given if sum(other.meaning == name.meaning for other in given) > 1]


def _may_be_another_kind(
    callee: EstimatorCall, fitter: EstimatorFitter, is_right_as: Callable[[str], bool]
) -> Iterator[str]:
    """A lone result that is right as the other kind is a fault only if its name and the request agree."""
    reading, output, label = callee.reading, callee.output, callee.output.label
    other = "returns" if output.kind == "advantages" else "advantages"
    if len(reading.outputs) > 1:
        return
    if _may_be_targets_less_values(callee):
        yield f"`{label}` may be the targets less the values. If not: --read {label}=advantages"
    elif other not in family_of(reading, fitter.algorithm):
        if not output.is_named and reading.inputs & {"q_values", "rho"}:
            yield f"`{label}` may hold errors, not targets. If not: --read {label}=returns"
    elif (not output.is_named or asked_kind(reading, fitter.algorithm) == other) and is_right_as(other):
        yield (
            f"`{label}` is wrong as {says(output.kind)}, and right as {says(other)}. Settle it with "
            f"--read {label}={output.kind} or --read {label}={other}"
        )


def _may_be_something_else(
    callee: EstimatorCall, fitter: EstimatorFitter, is_right_as: Callable[[str], bool]
) -> Iterator[str]:
    """For a result that stands beside one that is right."""
    output, label = callee.output, callee.output.label
    settle = f"Settle it with --read {label}={output.kind}"
    if not output.is_named or _may_be_targets_less_values(callee):
        yield f"`{label}` is only guessed to be {says(output.kind)}. {settle} or --read {label}=unchecked"
    elif output.kind == "returns" and not fitter.dependence(callee.reading).on_values(label):
        if is_right_as(meaning := "sums_within_window"):
            yield f"`{label}` is right only as {says(meaning)}. {settle} or --read {label}={meaning}"
    elif output.meaning == "returns" and "lam" in callee.reading.fixed and is_right_as(meaning := "discounted_sums"):
        yield f"`{label}` is right only as {says(meaning)}. {settle} or --read {label}={meaning}"


def _may_be_targets_less_values(callee: EstimatorCall) -> bool:
    return "rho" in callee.reading.inputs and callee.output.kind == "advantages" and "pg" not in callee.output.label


def _may_be_meant(callee: EstimatorCall, report: Report) -> Iterator[str]:
    """Faults that are no sure mistake when they are the only one."""
    reading, output = callee.reading, callee.output
    fault = report.faults[0].fault.name if len(report.faults) == 1 and report.behaves_as else None
    if fault == "errors-for-targets" and len(reading.outputs) == 1 and not output.is_named and not output.is_pinned:
        yield f"its result is right as errors, and no name says that it holds targets: --accept {fault}"
    if reading.rollout:
        yield from _may_be_right_as_it_is_called(fault, reading, reading.rollout)
    following = next((name for name in reading.names if name.meaning == "next_values" and not name.is_pinned), None)
    if fault == "bootstraps-from-terminal" and following and "values" in reading.meanings and reading.form.long_values:
        yield (  # `values` has each next value already, so this one is there for the episodes' ends
            f"it is right if `{following.label}` is 0 wherever an episode terminates. Is it? "
            f"If so: --assume terminal-values-zero. If not: --read {following.label}=next_values"
        )
    stores_next_states = {name.place for name in reading.names if name.meaning == "next_observations"} == {Place.STEP}
    if fault == "window-end-as-termination" and stores_next_states and reading.meanings.isdisjoint(BOOTSTRAPS):
        yield f"it is right if it is only ever given whole episodes: --accept {fault}"


def _may_be_right_as_it_is_called(fault: str | None, reading: EstimatorReading, rollout: Rollout) -> Iterator[str]:
    if fault in AT_THE_WINDOWS_END and not rollout.cuts_episodes:
        yield (
            "it is right if each batch ends with an episode's end. Does it? "
            f"If so: --accept {fault}. If not: --read rollout=fixed_steps"
        )
    bootstrap = next((name for name in reading.names if name.meaning == "last_value" and not name.is_pinned), None)
    is_at_the_end = fault in AT_THE_LAST_FLAG or (fault == "bootstraps-from-terminal" and reading.takes_whole_episodes)
    if bootstrap and is_at_the_end:
        yield (
            f"it is right if `{bootstrap.label}` is 0 whenever the last step ends an episode. Is it? "
            f"If so: --accept {fault}. If not: --read {bootstrap.label}=last_value"
        )


def _lacks_a_rate(callee: EstimatorCall) -> Iterator[str]:
    """Code that forgets its λ must not pass for code that never had one."""
    reading, output = callee.reading, callee.output
    has = {*reading.inputs, *reading.fixed}
    if has.isdisjoint({"gamma", "gammas"}) and (name := unread_rate("gamma", callee.code)):
        yield f"it never reads `{name}`, so it was held to γ = 1. If that is meant: --read written_gamma=1"
    if output.is_pinned or not has.isdisjoint({"lam", "lams", "n", "rho"}):
        return
    has_settings = any(name.meaning == "gamma" and "." in name.label for name in reading.names)
    lifted = callee.code.lifted
    is_plain = matches(PLAIN_SUMS, reading.routine) or (output.kind == "returns" and (lifted or "values" not in has))
    if lifted and lifted.has_a_lambda_beside:
        return
    if matches(PROMISES_LAMBDA, reading.routine) or (
        (has_settings or unread_rate("lam", callee.code)) and not is_plain
    ):
        yield f"it reads no λ, so it was held to λ = 1. If it should have none: --read {output.label}={output.kind}"


def _is_in_an_odd_form(callee: EstimatorCall, fitter: EstimatorFitter, report: Report) -> Iterator[str]:
    reading, form, example = callee.reading, callee.form, report.counterexample
    if form.values_are_columns or (form.long_values and "last_value" in reading.meanings):
        yield "it ran only on arrays of an unusual form, so it may be meant for another. Check it with an adapter"
    has_an_idle_axis = form.has_an_idle_axis and "layout" not in fitter.pins.given
    if has_an_idle_axis and not fitter.dependence(reading).reaches_earlier_steps(callee.output.label):
        yield "it ran only with an axis of length 1, which it may take for time. Check it with an adapter"
    if "token_mask" in reading.inputs and not fitter.dependence(reading).on_the_last_reward(callee.output.label):
        yield "it leaves out the last position of each row, which its caller may always mask. Check it with an adapter"
    is_a_ring = "% len(" in callee.routine.usage.text and form.gives_the_first_only
    if is_a_ring and example and not example.case.steps[-1].ends_episode:
        yield "it takes its steps for a ring, so it has no end of the window. Check it with an adapter"
    if callee.output.label in reading.stored and not np.any(
        fitter.dependence(reading).on_a_reward(callee.output.label)
    ):
        yield f"no reward reached `{callee.output.label}`, so it may never be written. Check it with an adapter"
