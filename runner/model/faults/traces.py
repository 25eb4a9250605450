"""Faults in decaying and marking traces."""

from collections.abc import Callable

import numpy as np

from tracespec.model.faults.fault import Crashes, Fault, Form, Wording
from tracespec.model.moment import Moment
from tracespec.properties import witnesses
from tracespec.properties.case import Case
from tracespec.properties.claim import NotExercised
from tracespec.properties.subject.traits import Trait
from tracespec.properties.subject.trial import Array

TRACED = (Trait.LEARNS, Trait.DECAYS)


def times_decay(now: Moment, change: Array, traces: Array) -> Array:
    scaled: Array = change * now.rule.decay(now.case.gamma, now.case.lam)
    return scaled


def for_the_current_action(now: Moment, change: Array, traces: Array) -> Array:
    return np.where(np.arange(len(change)) % now.case.n_actions == now.step.action, change, 0)


def dropping_below(threshold: float) -> list[Form]:
    def where_large(traces: Array, numbers: Array) -> Array:
        sizes = np.abs(traces)
        if (np.abs(sizes - threshold) <= 1e-4 * threshold).any():
            raise NotExercised  # rounding decides
        return np.where(sizes > threshold, numbers, 0)

    def in_large_states(now: Moment, traces: Array, factor: float) -> Array:
        largest = np.abs(traces * factor).reshape(-1, now.case.n_actions).max(axis=1)
        return where_large(largest.repeat(now.case.n_actions), traces * factor)

    return [
        Form(*TRACED, fading=lambda now, traces, factor: where_large(traces * factor, traces * factor)),
        Form(*TRACED, marked=lambda now, traces: where_large(traces, traces)),
        Form(*TRACED, kept=lambda now, traces, values: where_large(traces, traces)),
        Form(*TRACED, applied=lambda now, change, traces: where_large(traces, change)),
        Form(*TRACED, Trait.PAIRS, without=[Trait.FEATURES], fading=in_large_states),
    ]


def crashing_if(condition: Callable[[Case], bool]) -> Form:
    def read(case: Case) -> Case:
        if condition(case):
            raise Crashes
        return case

    return Form(parameters=read)


def has_zero_decay(case: Case) -> bool:
    return 0 in case.step_gammas or 0 in case.step_lams


FAULTS = (
    Fault(
        name="decay-by-lambda-alone",
        does="Credit decays by λ, not γλ.",
        matters="Whenever γ < 1.",
        fix="Decay by `gamma * lam`.",
        source="",
        forms=[Form(Trait.HAS_LAMBDA, decay=lambda gamma, lam: lam)],
        example=("td-lambda", witnesses.DISCOUNTED_CHAIN),
    ),
    Fault(
        name="lambda-ignored",
        does="λ is left out, so credit decays by γ alone, as if λ = 1.",
        matters="Whenever λ < 1.",
        fix="Decay by `gamma * lam`.",
        source="google-research/batch-ppo#32",
        forms=[Form(Trait.DECAYS, lam=lambda case: case.but(lam=1.0, lams=None))],
        example=("lambda-return", witnesses.LATE_REWARD),
    ),
    Fault(
        name="one-step-only",
        does="No credit reaches earlier steps, as if λ = 0.",
        matters="Whenever γλ > 0.",
        fix="Keep the traces from one step to the next, and apply each error to all of them.",
        in_an_estimator=Wording(
            "No credit reaches earlier steps, as if λ = 0.",
            "Carry the running total from each step to the one before it, times `gamma * lam`.",
        ),
        source="",
        forms=[Form(Trait.DECAYS, lam=lambda case: case.but(lam=0.0, lams=None))],
        example=("td-lambda", witnesses.CHAIN),
    ),
    Fault(
        name="decay-between-mark-and-update",
        does="Traces decay after the mark but before the update, so every update is too small by a factor of γλ.",
        matters="Whenever γλ < 1. At λ = 0 nothing is learnt.",
        fix="Decay before the mark, or after the update.",
        source="",
        forms=[Form(*TRACED, applied=times_decay)],
        example=("td-lambda", witnesses.DISCOUNTED_CHAIN),
    ),
    Fault(
        name="current-action-only",
        does="The error reaches only the entries of the action just taken.",
        matters="Whenever an episode uses more than one action.",
        fix="Add αδe to every entry.",
        source="SlopDotCash/asi#2863",
        forms=[Form(*TRACED, Trait.PAIRS, without=[Trait.FEATURES], applied=for_the_current_action)],
        example=("sarsa-lambda", witnesses.SWITCH_ACTION),
    ),
    Fault(
        name="trace-grows-by-delta",
        does="A visit adds δ to the trace, not 1.",
        matters="Always: a first visit moves its value by αδ², which is upwards whatever the reward.",
        fix="Add 1 to the visited entry's trace.",
        source="the lecture's board, as transcribed",
        forms=[Form(*TRACED, visit=lambda now, step: now.delta)],
        example=("td-lambda", witnesses.PENALTY),
    ),
    Fault(
        name="small-traces-dropped",
        does="Traces under a threshold (a power of ten from 0.1 to 0.00001, or 0.05) are dropped, singly or by state.",
        matters="Seldom by much. It is a common shortcut for speed.",
        fix="Keep every trace, or lower the threshold to 1e-8 or less.",
        source="",
        forms=[*(form for threshold in (0.01, 1e-3, 1e-4, 1e-5, 0.1, 0.05) for form in dropping_below(threshold))],
        example=("td-lambda", witnesses.FAINT_CHAIN),
    ),
    Fault(
        name="crash-at-zero-decay",
        does="There is no result when γλ = 0, or in some code when it is under 1e-7.",
        matters="At λ = 0 or γ = 0, which are valid. It comes of taking the logarithm of γλ or dividing by it.",
        fix="Return the one-step result when γλ = 0.",
        source="torchrl 0.15.0 `vec_*`",
        forms=[
            crashing_if(has_zero_decay),
            crashing_if(lambda case: has_zero_decay(case) and case.length > 1),
            crashing_if(lambda case: 0 in case.step_lams),
            crashing_if(lambda case: case.gamma * case.lam < 1e-7),
        ],
        example=("lambda-return", witnesses.NO_DECAY),
    ),
)
