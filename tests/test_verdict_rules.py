"""The seven rules of docs/readings.md, each on whole files in which it decides the verdict."""

import re
import sys
import textwrap
from itertools import count

import pytest
from conftest import ROOT

import tracespec

FEW = 3  # generated cases; the witnesses are tried too
MENDED_PPO = (ROOT / "examples" / "ppo.py").read_text("utf-8").replace("* gae\n", "* (1 - dones[t]) * gae\n")

GAE = """
import numpy as np

GAMMA, LAM = 0.99, 0.95


def compute_gae(rewards, values, dones, last_value):
    advantages, later, following = np.zeros(len(rewards)), 0.0, last_value
    for t in reversed(range(len(rewards))):
        alive = 1 - dones[t]
        later = rewards[t] + GAMMA * following * alive - values[t] + GAMMA * LAM * alive * later
        advantages[t], following = later, values[t]
    return advantages
"""

COLLECTOR = """

def collect(env, critic):
    rewards, values, dones, done = [], [], [], False
    state = env.reset()
    for _ in range(128):
        values.append(critic(state))
        # before the step
        state, reward, done, _ = env.step(0)
        rewards.append(reward)
        # after the step
    return compute_gae(rewards, values, dones, critic(state))
"""

SARSA = """
import numpy as np


def sarsa(env, episodes, alpha, gamma, lmbda):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    visits = np.zeros_like(Q)
    for episode in range(episodes):
        E, state, action, done = np.zeros_like(Q), env.reset(), env.action_space.sample(), False
        while not done:
            next_state, reward, done, _ = env.step(action)
            next_action = env.action_space.sample()
            delta = reward + gamma * Q[next_state, next_action] * (not done) - Q[state, action]
            E[state, action] += 1
            visits[state, action] += 1
            Q += alpha * delta * E
            E *= gamma * lmbda
            state, action = next_state, next_action
    return Q
"""

AGENT = """
import numpy as np


class Predictor:
    def __init__(self, n_states, alpha, gamma, lam):
        self.V, self.traces = np.zeros(n_states), np.zeros(n_states)
        self.alpha, self.gamma, self.lam = alpha, gamma, lam

    def reset_traces(self):
        self.traces[:] = 0

    def update(self, state, reward, next_state, done):
        self.traces *= self.gamma * self.lam
        self.traces[state] += 1
        self.V += self.alpha * (reward + self.gamma * self.V[next_state] * (not done) - self.V[state]) * self.traces
"""

DRIVER = """

def train(env):
    agent = Predictor(5, 0.1, 0.9, 0.8)
    for _ in range(100):
        agent.reset_traces()
        state, done = env.reset(), False
        while not done:
            next_state, reward, done, _ = env.step(0)
            agent.update(state, reward, next_state, done)
            state = next_state
"""

BUFFER = """
import numpy as np


class Buffer:
    def __init__(self, gamma, lam):
        self.gamma, self.lam, self.later = gamma, lam, 0.0

    def compute_gae(self, rewards, values, next_values, dones):
        self.later = 0.0
        advantages = np.zeros(len(rewards))
        for t in reversed(range(len(rewards))):
            self.later = self.gamma * (1 - dones[t]) * (next_values[t] + self.lam * self.later) + rewards[t] - values[t]
            advantages[t] = self.later
        return advantages
"""


def edited(text, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def line_of(text, piece):
    return text[: text.index(piece)].count("\n") + 1


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Each text gets a folder of its own, since what is known of a file is kept by its path."""
    monkeypatch.setattr("sys.path", list(sys.path))
    folders = (tmp_path / str(number) for number in count())

    def check(text, name, algorithm=None, **options):
        (folder := next(folders)).mkdir()
        (folder / "mine.py").write_text(text, "utf-8")
        return tracespec.check(tracespec.load(f"{folder / 'mine.py'}:{name}"), algorithm, examples=FEW, **options)

    return check


class TestTheArithmeticIsNeverChanged:
    @pytest.mark.parametrize(
        ("decay", "verdict"), [("GAMMA * LAM", "pass"), ("GAMMA * GAMMA * LAM", "fail"), ("LAM * LAM", "fail")]
    )
    def test_a_derived_setting_is_worked_out_again(self, check, decay, verdict):
        text = edited(GAE, "GAMMA * LAM *", "DECAY *", "0.95\n", f"0.95\nDECAY = {decay}\n")
        report = check(text, "compute_gae", "gae")
        assert (report.verdict, report.reading.evidence["DECAY"]) == (verdict, f"mine.py:{line_of(text, 'DECAY =')}")

    @pytest.mark.parametrize(
        ("update", "verdict"),
        [
            ("alpha / (1 + episode) * delta * E", "pass"),
            ("delta * E / visits[state, action]", "pass"),
            ("alpha * 0.9**episode * delta * E", "pass"),
            ("alpha * delta * E / np.maximum(visits, 1)", "pass"),
            ("alpha * gamma**episode * delta * E", "fail"),
            ("delta * E / visits", "fail"),
            ("alpha / (1 + episode) * delta * E * E", "fail"),
        ],
    )
    def test_a_step_size_is_the_codes_own(self, check, update, verdict):
        assert check(edited(SARSA, "alpha * delta * E", update), "sarsa", "sarsa-lambda").verdict == verdict

    def test_a_step_size_over_one_is_a_fault(self, check):
        text = edited(
            SARSA,
            "alpha * delta",
            "step_size * delta",
            "        while",
            "        step_size = alpha / 1 + episode\n        while",
        )
        report = check(text, "sarsa", "sarsa-lambda")
        assert (report.verdict, report.counterexample.claim) == ("fail", "step-size-in-range")

    def test_a_name_that_the_file_never_sets_is_not_supplied(self, check):
        report = check(edited(SARSA, "gamma * lmbda", "gamma * lmbda * lamda"), "sarsa", "sarsa-lambda")
        assert (report.verdict, "NameError" in str(report)) == ("fail", True)


class TestAReadingIsChosenBeforeTheNumbers:
    @pytest.mark.parametrize(
        ("place", "stored", "alive", "verdict"),
        [
            ("# after the step", "done", "1 - dones[t]", "pass"),
            ("# after the step", "1 - done", "dones[t]", "pass"),
            ("# after the step", "1 - done", "1 - dones[t]", "fail"),
            ("# after the step", "done", "dones[t]", "fail"),
            ("# before the step", "done", "1 - dones[t]", "fail"),
        ],
    )
    def test_the_line_that_stores_a_flag_settles_it(self, check, place, stored, alive, verdict):
        text = edited(GAE + COLLECTOR, place, f"dones.append({stored})", "1 - dones[t]", alive)
        report = check(text, "compute_gae", "gae")
        assert (report.verdict, report.reading.evidence["dones"]) == (
            verdict,
            f"mine.py:{line_of(text, 'dones.append')}",
        )

    def test_so_does_such_a_line_in_a_file_that_imports_it(self, shell):
        shell.write("mine.py", GAE)
        text = "from mine import compute_gae" + edited(COLLECTOR, "# before the step", "dones.append(done)")
        shell.write("train.py", text)
        status, found = shell.json("check", "mine.py:compute_gae", "--examples", FEW)
        assert (status, found["reading"]["evidence"]) == (1, {"dones": f"train.py:{line_of(text, 'dones.append')}"})

    def test_columns_are_not_taken_for_rows_by_giving_a_name_a_rarer_shape(self, check):
        text = edited(
            GAE,
            "last_value):",
            "next_values):",
            ", following = np.zeros(len(rewards)), 0.0, last_value",
            " = np.zeros_like(rewards), 0.0",
            "* following",
            "* next_values[t]",
            ", following = later, values[t]",
            " = later",
            "[t]",
            "[t, 0]",
        )
        assert check(text, "compute_gae", "gae").passed

    def test_a_rarer_meaning_never_gives_a_pass_and_its_options_lead_to_verdicts(self, check):
        text = edited(GAE, "1 - dones[t]", "dones[t]")
        doubt = check(text, "compute_gae", "gae").why_undecided
        verdicts = [check(text, "compute_gae", "gae", read=pin).verdict for pin in re.findall(r"--read (\S+)", doubt)]
        assert verdicts == ["fail", "pass"]

    def test_annotations_say_what_it_is_given(self, check):
        text = edited(GAE, "rewards, values", "rewards: list[float], values: list[float]")
        assert "what its annotations ask for" in str(check(text, "compute_gae", "gae"))


class TestSwitchesHaveTheFilesOwnValues:
    @pytest.mark.parametrize(("is_on", "verdict"), [(True, "fail"), (False, "pass")])
    def test_a_global_switch_is_not_flipped(self, check, is_on, verdict):
        text = edited(GAE, "    return", "    if NORMALIZE:\n        advantages = advantages**3\n    return")
        report = check(f"{text}\nNORMALIZE = {is_on}\n", "compute_gae", "gae")
        assert report.verdict == verdict
        assert is_on or f"not seen to run (mine.py:{line_of(text, '**3')})" in str(report)


class TestNothingIsDoneForTheCallerInSilence:
    def test_the_files_own_loop_is_followed(self, check):
        assert check(AGENT + DRIVER, "Predictor", "td-lambda").passed
        report = check(AGENT + edited(DRIVER, "agent.reset_traces()", "pass"), "Predictor", "td-lambda")
        assert report.diagnosis == "trace-survives-episode"
        assert f"mine.py:{line_of(AGENT + DRIVER, 'agent.update')}" in str(report)

    def test_with_no_loop_in_sight_the_report_says_what_it_relies_on(self, check):
        report = check(AGENT, "Predictor", "td-lambda")
        assert (report.verdict, "caller-resets-traces" in report.relies_on) == ("pass", True)


class TestAPassAccountsForEverything:
    def test_a_line_that_never_ran_is_listed(self, check):
        text = edited(GAE, "    return", "    if len(rewards) == 777:\n        advantages *= 2\n    return")
        assert (
            f"the lines that were not seen to run (mine.py:{line_of(text, '*= 2')})"
            in check(text, "compute_gae", "gae").not_checked
        )

    def test_a_mask_that_is_held_still_leaves_it_undecided(self, check):
        text = edited(
            GAE,
            "last_value):",
            "last_value, active_masks):",
            "advantages[t], following = later,",
            "advantages[t], following = later * active_masks[t]**2,",
        )
        report = check(text, "compute_gae", "gae")
        assert (report.verdict, "`active_masks`" in report.why_undecided) == ("undecided", True)

    def test_one_instance_is_used_twice(self, check):
        assert check(BUFFER, "Buffer.compute_gae", "gae").passed
        assert check(edited(BUFFER, "        self.later = 0.0\n", ""), "Buffer.compute_gae", "gae").verdict == "fail"

    def test_a_file_passes_only_if_all_its_recursions_were_checked(self, shell):
        inline = """
            def update(batch, optimizer):
                total = 0
                for reward in reversed(batch):
                    total = optimizer.shaped(reward) + optimizer.gamma * total
                optimizer.step(total)
        """
        shell.write("mine.py", GAE + textwrap.dedent(inline))
        status, found = shell.json("check", "mine.py", "--examples", FEW)
        verdicts = {row["target"]: row["verdict"] for row in found["results"]}
        assert (status, verdicts) == (2, {"mine.py:compute_gae": "pass", "mine.py:update": "error"})

    def test_a_gamma_that_it_never_reads_is_asked_about(self, check):
        text = edited(GAE, "GAMMA * ", "")
        doubt = check(text, "compute_gae", "gae").why_undecided
        assert check(text, "compute_gae", "gae", read=re.findall(r"--read (\S+)", doubt)).passed


class TestAFailureNeedsACallThatWeAreSureOf:
    def test_a_method_that_writes_the_traces_was_never_called(self, check):
        text = (
            edited(AGENT, "        self.traces[state] += 1\n", "")
            + "\n    def remember(self, state):\n        self.traces[state] += 1\n"
        )
        report = check(text, "Predictor", "td-lambda")
        assert (report.verdict, "`remember`" in report.why_undecided) == ("undecided", True)

    def test_a_line_that_only_logs_raised(self, check):
        report = check(edited(GAE, "    return", "    print(advantages[1])\n    return"), "compute_gae", "gae")
        assert (report.verdict, "decides none of its results" in report.why_undecided) == ("undecided", True)


class TestSpellingDoesNotDecide:
    @pytest.mark.parametrize("names", [(), ("episodes", "n_episodes", "lmbda", "lam")], ids=["its own", "ours"])
    def test_a_schedule_passes_under_any_names(self, check, names):
        gymnasium = (
            "env.reset(),",
            "env.reset()[0],",
            "done, _ = env.step(action)",
            "ended, cut, _ = env.step(action)\n            done = ended or cut",
            "(not done)",
            "(not ended)",
        )
        text = edited(SARSA, *gymnasium, "    return", "        alpha *= 0.9\n    return", *names)
        assert check(text, "sarsa", "sarsa-lambda").passed

    def test_code_is_held_to_the_algorithm_that_its_name_states(self, check):
        assert check(edited(SARSA, "def sarsa", "def learn"), "learn").passed
        report = check(edited(SARSA, "def sarsa", "def watkins_q_lambda"), "watkins_q_lambda")
        assert (report.verdict, report.to_dict()["algorithm"]) == ("fail", "watkins-q")


@pytest.mark.parametrize(
    ("text", "name"), [(GAE, "compute_gae"), (BUFFER, "Buffer.compute_gae")], ids=["function", "method"]
)
@pytest.mark.parametrize("slip", [(), ("- values[t]", "- 2 * values[t]")], ids=["right", "wrong"])
def test_an_adapter_runs_as_printed_and_gives_the_verdict_of_its_reading(shell, text, name, slip):
    unknown = (
        "dones",
        "stops",
        "rewards, values,",
        "rewards, spare, values,",
        "return advantages",
        "return advantages * spare",
    )
    shell.write("mine.py", edited(text, *slip, *unknown))
    options = "--as", "gae", "--examples", FEW
    message = shell.run("check", f"mine.py:{name}", *options).stderr
    target, adapter = re.search(r"check its `(.+?)`\.\n\n(.*)", message, re.DOTALL).groups()
    shell.write("adapter.py", adapter)
    assert "still passes `...`" in shell.run("check", f"adapter.py:{target}", *options).stderr
    shell.write(
        "adapter.py",
        edited(
            adapter, "stops=...", "stops=dones", "spare=...", "spare=1", "rewards, values,", "rewards, dones, values,"
        ),
    )
    pinned = shell.run("check", f"mine.py:{name}", *options, "--read", "stops=done", "--read", "spare=1")
    assert shell.run("check", f"adapter.py:{target}", *options).returncode == pinned.returncode == bool(slip)


@pytest.mark.parametrize(
    ("targets", "status"),
    [("advantages, returns", 0), ("adv, _", 0), ("returns, advantages", 3), ("batch.rtg, batch.adv", 3)],
)
def test_results_that_the_caller_unpacks_the_wrong_way_are_not_passed(shell, targets, status):
    caller = f"def update(batch):\n    {targets} = compute_gae(batch.rewards, batch.values, batch.dones, batch.last)"
    shell.write("ppo.py", f"{MENDED_PPO}\n{caller}")
    done = shell.run("check", "ppo.py:compute_gae", "--examples", 3)
    assert (done.returncode, "Swap them" in done.stdout) == (status, status == 3)


@pytest.mark.parametrize(("module", "status"), [("ppo", 3), ("library.ppo.losses", 0)])
def test_a_call_of_another_modules_function_of_the_same_name_is_no_evidence(shell, module, status):
    shell.write("ppo.py", MENDED_PPO)
    shell.write("train.py", f"from {module} import compute_gae\nreturns, advantages = compute_gae(*batch)")
    assert shell.run("check", "ppo.py:compute_gae", "--examples", 3).returncode == status
