"""Watkins's Q(λ) cuts its traces at an exploratory action, and so learns from a return that stops there.

The episode has four steps, each in a new state. Action 0 is the greedy one, and step 2 takes action 1. `offline` proves
the result for every pattern of visits and of greedy choices.
"""

from functools import partial

from sympy import Symbol, symbols

from tracespec.proofs.blackboard import Identity, Lines
from tracespec.proofs.obligations import proof
from tracespec.proofs.offline import WATKINS, example
from tracespec.proofs.theorem import Theorem
from tracespec.proofs.views import MakeLearner
from tracespec.proofs.worked import ON_ALL_PAIRS
from tracespec.properties.claim import Standing, Topic
from tracespec.reference.backward.q_lambda import NaiveQ, WatkinsQ
from tracespec.reference.backward.td import offline
from tracespec.reference.episodes import Step, Table, pair_of
from tracespec.reference.forward.q_lambda import watkins_return

alpha, gamma, lam = symbols("α γ λ")
delta = symbols("δ:4")

ACTIONS = 0, 0, 1, 0, 0
STEPS = [Step(t, ACTIONS[t], Symbol(f"R{t + 1}"), t + 1, ACTIONS[t + 1], terminated=t == 3) for t in range(4)]
FIRST, EXPLORATORY = pair_of(STEPS[0]), pair_of(STEPS[2])
Q: Table = {(state, action): Symbol(f"Q(s{state},a{action})") for state in range(5) for action in range(2)}


def greedy(q: Table, state: int) -> list[int]:
    """Symbols cannot be compared, so action 0 is declared the best in every state."""
    return [0]


def cuts_its_traces(make: MakeLearner, horizon: int) -> Lines:
    history = list(offline(make(alpha=alpha, gamma=gamma, lam=lam, greedy=greedy), Q, STEPS))
    traces = [update.traces for _, update in history]
    errors = {delta[t]: update.delta for t, (_, update) in enumerate(history)}
    learnt, _ = history[-1]

    error = STEPS[1].reward + gamma * Q[2, 0] - Q[1, 0]
    yield Identity("The error uses the greedy action, whichever is taken", "δ1", errors[delta[1]], error)

    yield Identity("While the actions are greedy, a trace decays", "E1(s0,a0)", traces[1][FIRST], gamma * lam)

    for t in (2, 3):
        yield Identity("The exploratory action cuts it for good", f"E{t}(s0,a0)", traces[t].get(FIRST, 0), 0)

    for t, trace in ((2, 1), (3, gamma * lam)):
        yield Identity("That action is marked after the cut", f"E{t}(s2,a1)", traces[t].get(EXPLORATORY, 0), trace)

    for t, pair in ((0, FIRST), (2, EXPLORATORY)):
        step = f"So the visit at step {t} learns from the errors as far as the next cut, as its return does"
        total = delta[t] + gamma * lam * delta[t + 1]
        gain = watkins_return(Q, STEPS[t:], gamma, lam, greedy) - Q[pair]
        yield Identity(step, "the backward change", learnt[pair] - Q[pair], alpha * total, errors)
        yield Identity(step, f"G{t} − {Q[pair]}", gain, total, errors)


THEOREMS = (
    Theorem(
        id="watkins-cut-theorem",
        topic=Topic.Q_LAMBDA,
        statement="In Watkins's Q(λ) an exploratory action zeroes every earlier trace, and is then marked itself. So "
        "each visit learns from the errors up to the next exploratory action, as its forward view does.",
        maths=r"G_t - Q(x_t) = \sum_{k=t}^{\tau - 1} (\gamma\lambda)^{k-t}\,\delta_k, \quad \text{where step } \tau "
        r"\text{ is the next to explore}",
        conditions="Values stay frozen during the episode.",
        standing=Standing.AS_LECTURED,
        example=partial(example, WATKINS, ON_ALL_PAIRS),
        scope="One episode of four steps whose third explores, for all rewards, values, α, γ and λ.",
        trusts="SymPy's algebra.",
        prove=proof(cuts_its_traces, WatkinsQ),
        wrong_rule="the traces are never cut, as in naive Q(λ)",
        prove_wrong_rule=proof(cuts_its_traces, NaiveQ),
    ),
)
