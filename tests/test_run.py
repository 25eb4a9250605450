"""`tracespec run` on whole programs: right ones pass, and planted faults are named."""

import textwrap

import pytest
from conftest import ROOT, require

PROGRAMS = ROOT / "tests" / "programs"
PACKAGES = {"actor_critic": ["torch"]}


def copy_of(shell, name, *changes):
    """Each change is a piece of the program, and what stands in its place."""
    require(*PACKAGES.get(name, ()))
    text = (PROGRAMS / f"{name}.py").read_text("utf-8")
    for old, new in changes:
        assert text.count(old) == 1
        text = text.replace(old, new)
    return shell.write(f"{name}.py", text).name


@pytest.mark.parametrize(
    ("name", "algorithm"),
    [
        ("corridor", "sarsa-lambda"),
        ("lake", "watkins-q"),
        ("walk", "td-lambda"),
        ("actor_critic", "gae"),
        ("linear_critic", "gae"),
    ],
)
def test_a_right_program_passes_as_its_algorithm(shell, name, algorithm):
    status, report = shell.json("run", copy_of(shell, name))
    assert (status, report["algorithm"]) == (0, algorithm)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("corridor", "e[state, action] += 1", "e[state, action] = 1"),
        ("corridor", "q += ALPHA * delta * e", "q = q + e * (delta * ALPHA)"),
        ("corridor", "    e[:] = 0", "    e = np.zeros_like(q)"),
        ("corridor", "    state = 0\n", "    state, ALPHA = 0, ALPHA * 0.99\n"),
        ("actor_critic", "(advantages - advantages.mean()) / (advantages.std() + 1e-8)", "advantages"),
    ],
)
def test_a_harmless_change_still_passes(shell, name, old, new):
    assert shell.run("run", copy_of(shell, name, (old, new))).returncode == 0


@pytest.mark.parametrize(
    ("name", "algorithm", "old", "new", "fault"),
    [
        ("corridor", "sarsa-lambda", "    e[:] = 0\n", "", "trace-survives-episode"),
        ("corridor", "sarsa-lambda", "e *= GAMMA * LAM", "e *= LAM", "decay-by-lambda-alone"),
        ("corridor", "sarsa-lambda", "e *= GAMMA * LAM", "e *= GAMMA", "lambda-ignored"),
        (
            "corridor",
            "sarsa-lambda",
            "GAMMA * q[after, next_action]",
            "q[after, next_action]",
            "bootstrap-not-discounted",
        ),
        ("corridor", "sarsa-lambda", "q[after, next_action]", "q[after].max()", "naive-q"),
        ("lake", "watkins-q", " if stays_greedy else 0", "", "naive-q"),
        ("lake", "watkins-q", "        agent.credit.clear()\n", "", "trace-survives-episode"),
        (
            "lake",
            "watkins-q",
            "next_action, terminated)\n",
            "next_action, terminated or truncated)\n",
            "truncation-as-termination",
        ),
        ("walk", "td-lambda", "*= gamma * lam", "*= lam", "decay-by-lambda-alone"),
        ("actor_critic", "gae", "(1 - terminals[t])", "(1 - ends[t])", "truncation-as-termination"),
        ("actor_critic", "gae", " * (1 - ends[t]) * carried", " * carried", "next-episode-leaks"),
        ("actor_critic", "gae", "critic(reached)", "critic(observation)", "timeout-bootstraps-from-reset-state"),
        ("actor_critic", "gae", "GAMMA * LAM", "LAM", "decay-by-lambda-alone"),
        ("linear_critic", "gae", "GAMMA * LAM", "GAMMA", "lambda-ignored"),
    ],
)
def test_a_planted_fault_is_named(shell, name, algorithm, old, new, fault):
    status, report = shell.json("run", copy_of(shell, name, (old, new)), "--as", algorithm)
    assert (status, report["diagnosis"]) == (1, fault)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ALPHA * delta * e", "delta * e"),
        ("ALPHA * delta * e", "ALPHA * ALPHA * delta * e"),
        ("e[state, action] += 1", "e[state] += 1"),
        ("e[state, action] += 1", "e[after, next_action] += 1"),
        ("q += ALPHA", "q -= ALPHA"),
    ],
)
def test_a_fault_that_other_rates_or_rewards_could_explain_is_not_passed(shell, old, new):
    assert shell.run("run", copy_of(shell, "corridor", (old, new))).returncode in (1, 3)


def test_faults_that_one_episode_in_each_window_cannot_tell_apart_are_both_given(shell):
    done = shell.run("run", copy_of(shell, "linear_critic", ("if terminated:", "if done:")))
    assert done.returncode == 1
    assert "`truncation-as-termination`; `window-end-as-termination`" in done.stdout


@pytest.mark.parametrize(("skipped", "words"), [(1, "the iteration that learns nothing"), (2, "UNDECIDED")])
def test_steps_that_are_not_learnt_from_are_not_passed_in_silence(shell, skipped, words):
    skip = (
        f"        if (t := t + 1) <= {skipped}:\n            state, action = after, next_action\n            continue\n"
    )
    changes = ("    state = 0\n", "    state = t = 0\n"), ("        delta =", f"{skip}        delta =")
    assert words in shell.run("run", copy_of(shell, "corridor", *changes)).stdout


def in_a_function(text):
    """The program's training as a function, beside globals that have the names of its locals."""
    start = text.index("for _ in range(400)")
    body = textwrap.indent(f"q = np.zeros((LENGTH + 1, 2))\ne = np.zeros_like(q)\n{text[start:]}", "    ")
    return f"{text[:start]}def train():\n{body}\n\ntrain()\n"


def test_a_global_does_not_hide_the_local_of_the_same_name(shell):
    right = in_a_function((PROGRAMS / "corridor.py").read_text("utf-8").replace("< 0.4", "< 2"))
    assert shell.run("run", shell.write("right.py", right)).returncode == 0
    status, report = shell.json("run", shell.write("wrong.py", right.replace("        e[:] = 0\n", "")))
    assert (status, report["diagnosis"]) == (1, "trace-survives-episode")


def test_tiny_traces_may_be_dropped_after_the_others_have_decayed(shell):
    decay = """\
        tiny = (e > 0) & (e * GAMMA * LAM < 1e-9)
        e[~tiny] *= GAMMA * LAM
        e[tiny] = 0
"""
    changes = ("        e *= GAMMA * LAM\n", decay), ("0.9, 0.7", "0.9, 0.1"), ("< 0.4", "< 2")
    assert shell.run("run", copy_of(shell, "corridor", *changes)).returncode == 0


def test_a_step_after_the_programs_own_end_flag_is_not_passed(shell):
    changes = [
        ("    state = 0\n", "    state, was_over, done = 0, False, False\n"),
        ("while state != LENGTH:", "while not was_over:"),
        ("after = max(0, state + 2 * action - 1)", "after = min(LENGTH, max(0, state + 2 * action - 1))"),
        ("        next_action =", "        was_over, done = done, done or after == LENGTH\n        next_action ="),
        ("GAMMA * q[after, next_action]", "GAMMA * q[after, next_action] * (not was_over)"),
    ]
    status, report = shell.json("run", copy_of(shell, "corridor", *changes))
    assert (status, "one more step after its own flag" in report["why_undecided"]) == (3, True)


def test_a_learner_whose_episodes_were_never_seen_to_end_is_not_passed(shell):
    changes = ("while state != LENGTH:", "while True:"), ("after = max(0, state", "after = max(0, state % LENGTH")
    status, report = shell.json("run", copy_of(shell, "corridor", *changes))
    assert (status, report["why_undecided"].startswith("no episode was seen to end")) == (3, True)


def test_an_episode_may_learn_without_entering_the_loop_over_steps(shell):
    at_once = """\
    if state == LENGTH:
        reward = 1.0
        e[0, 0] += 1
        q += ALPHA * (reward - q[0, 0]) * e
    while state"""
    changes = ("    state = 0\n", "    state = LENGTH * int(rng.random() < 0.5)\n"), ("    while state", at_once)
    assert shell.run("run", copy_of(shell, "corridor", *changes)).returncode == 0


def test_a_learner_that_never_leaves_lambda_zero_is_not_passed(shell):
    assert shell.run("run", copy_of(shell, "lake"), "--", "--lam", "0").returncode == 3


def test_a_wrong_learner_is_found_after_a_right_one(shell):
    right = (PROGRAMS / "corridor.py").read_text("utf-8")
    wrong = right[right.index("for _ in range(400)") :].replace("    e[:] = 0\n", "")
    done = shell.run("run", shell.write("both.py", right + wrong))
    assert done.returncode == 1
    assert "`trace-survives-episode`" in done.stdout
    assert done.stdout.startswith("FAIL  the learner at both.py:")
    assert "Also judged: the learner at both.py:21, 27-28 is SARSA(λ)" in done.stdout


def test_a_right_learner_of_another_kind_does_not_excuse_the_one_that_was_asked_for(shell):
    right = (PROGRAMS / "corridor.py").read_text("utf-8")
    naive = right[right.index("for _ in range(400)") :].replace("q[after, next_action]", "q[after].max()")
    status, report = shell.json("run", shell.write("both.py", right + naive), "--as", "watkins-q")
    assert (status, report["diagnosis"]) == (1, "naive-q")


def test_environments_in_other_processes_are_observed(shell):
    program = copy_of(shell, "actor_critic", ("(1 - terminals[t])", "(1 - ends[t])"))
    done = shell.run("run", program, "--", "AsyncVectorEnv")
    assert done.returncode == 1
    assert "It has `truncation-as-termination`" in done.stdout


@pytest.mark.parametrize(
    "algorithm", ["PPO('MlpPolicy', 'CartPole-v1', n_steps=128)", "A2C('MlpPolicy', 'CartPole-v1')"]
)
def test_stable_baselines_passes(shell, algorithm):
    require("stable_baselines3")
    program = shell.write("train.py", f"from stable_baselines3 import A2C, PPO\n{algorithm}.learn(1_000_000)")
    done = shell.run("run", program)
    assert done.returncode == 0, done.stdout


def test_a_sweep_goes_on_to_its_next_lambda_after_an_error_in_what_was_cut_short(shell):
    text = (PROGRAMS / "corridor.py").read_text("utf-8")
    start = text.index("for _ in range(400)")
    training = textwrap.indent(text[start:].replace("_ in range(400)", "episode in range(100_000)"), "    ")
    sweep = f"{text[:start]}for LAM in (0, 0.7):\n{training}    assert episode == 99_999\n"
    assert shell.run("run", shell.write("right.py", sweep)).returncode == 0
    status, report = shell.json("run", shell.write("wrong.py", sweep.replace("        e[:] = 0\n", "")))
    assert (status, report["diagnosis"]) == (1, "trace-survives-episode")


def test_an_error_that_ends_a_program_with_no_learner_in_sight_is_given(shell):
    last = "        state, action = after, next_action\n"
    changes = ("0.9, 0.7", "0.9, 0"), ("range(400)", "range(100_000)"), (last, f"{last}plot(q)\n")
    done = shell.run("run", copy_of(shell, "corridor", *changes))
    assert (done.returncode, "NameError" in done.stdout) == (3, True)


LATE_ROW = """\
import numpy as np

ALPHA, GAMMA, LAM = 0.2, 0.9, 0.7
rng = np.random.default_rng()
q = np.zeros((201, 2))
for episode in range(700):
    e = np.zeros_like(q)
    states = [*rng.integers(min(200, 5 + episode), size=4), END]
    actions = rng.integers(2, size=5)
    for t in range(99):
        reward = -1 - 0.37 * actions[t]
        delta = reward + GAMMA * q[states[t + 1], actions[t + 1]] - q[states[t], actions[t]]
        e[states[t], actions[t]] += 1
        q += ALPHA * delta * e
        e *= GAMMA * LAM
        if t == 3:
            break
"""


@pytest.mark.parametrize(("row", "passes"), [(200, True), (150, False)])
def test_a_terminal_state_that_shares_a_row_which_is_visited_only_later_is_not_passed(shell, row, passes):
    done = shell.run("run", shell.write("late.py", LATE_ROW.replace("END", str(row))))
    assert (done.returncode == 0) == passes, done.stdout


def test_traces_that_are_dropped_a_state_at_a_time_are_named(shell):
    change = "        e *= GAMMA * LAM\n", "        e *= GAMMA * LAM\n        e[e.max(axis=1) < 0.01] = 0\n"
    status, report = shell.json("run", copy_of(shell, "corridor", change, ("< 0.4", "< 2")))
    assert (status, report["diagnosis"]) == (1, "small-traces-dropped")


def test_no_claim_is_reported_of_errors_that_are_not_explained(shell):
    change = "q[after, next_action]", "(q[after, next_action] + q[after].max() + np.sin(q.sum())) / 2"
    status, report = shell.json("run", copy_of(shell, "corridor", change), "--as", "naive-q")
    assert (status, report["diagnosis"], report["claims"]) == (3, None, [])
