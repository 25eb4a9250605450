"""A whole repository: `check .`, `init`, `tracespec.toml`, the pytest plugin and annotations for GitHub."""

import re
import tomllib

import pytest
from conftest import ROOT
from test_lifting import INLINE, edited

from tracespec.configuration import read_configuration
from tracespec.errors import BadInput

RIGHT = (ROOT / "examples" / "gae.py").read_text("utf-8")
WRONG = (ROOT / "examples" / "ppo.py").read_text("utf-8")
STORED = (ROOT / "tests" / "stored" / "tracespec-version-1.toml").read_text("utf-8")
ONE = 'version = 1\n\n[[targets]]\ntarget = "ppo.py:compute_gae"\nalgorithm = "gae"\nexamples = 3\n'


def verdicts(found):
    return {row["target"]: row["verdict"] for row in found["results"]}


def test_a_folder_is_checked_then_kept_checked(shell):
    shell.write("train.py", INLINE)
    shell.write("src/ppo.py", WRONG)
    expected = {"src/ppo.py:compute_gae": "fail", "train.py:recursion-1": "pass"}
    status, found = shell.json("check", ".", "--examples", 3)
    assert (status, verdicts(found)) == (1, expected)

    assert shell.run("init").returncode == 0
    written = (shell.folder / "tracespec.toml").read_text("utf-8")
    wrong, right = tomllib.loads(written)["targets"]
    assert (wrong["algorithm"], "accept" in wrong, right["read"]["next_value"]) == ("gae", False, "last_value")
    assert (shell.run("init").returncode, (shell.folder / "tracespec.toml").read_text("utf-8")) == (2, written)

    shell.write("train.py", f"# moved down\n\n\n{INLINE}")
    status, found = shell.json("check", "--examples", 3)
    assert (status, verdicts(found)) == (1, expected)

    shell.write("train.py", edited(INLINE, "LAM * going_on * later", "LAM * later"))
    assert verdicts(shell.json("check", "--examples", 3)[1])["train.py:recursion-1"] == "fail"
    shell.write("train.py", INLINE.replace("next_value", "bootstrap_value"))
    assert verdicts(shell.json("check", "--examples", 3)[1])["train.py:recursion-1"] == "error"


def test_a_folder_with_a_file_that_cannot_be_parsed_does_not_pass(shell):
    shell.write("gae.py", RIGHT)
    shell.write("old.py", "print 'x'")
    status, found = shell.json("check", ".", "--examples", 3)
    assert (status, verdicts(found)) == (3, {"gae.py:gae": "pass", "old.py": "undecided"})


def test_version_1_of_the_file_still_runs(shell):
    shell.write("tracespec.toml", STORED)
    status, found = shell.json("check")
    assert (status, found["counts"]["pass"]) == (0, 3)
    assert found["notes"] == ["examples/watkins.py:learner is skipped: it is wrong on purpose"]


@pytest.mark.parametrize("options", [[], ["-n", "2"]])
def test_in_pytest_a_fault_is_one_failing_test(shell, options):
    shell.write("ppo.py", WRONG)
    shell.write("added.py", RIGHT)
    shell.write("tracespec.toml", ONE)
    shell.write("tests/test_own.py", "def test_own(): pass")
    shell.write("pytest.ini", "[pytest]\ntestpaths = tests")
    done = shell.run(*options, module="pytest")
    assert re.search(r"1 failed, 1 passed", done.stdout)
    assert done.stdout.count("Smallest case") == 1
    assert "added.py:gae is not in tracespec.toml" in done.stdout
    assert "was not run" not in done.stdout
    own_only = shell.run(*options, "tests", module="pytest").stdout
    assert "1 passed in" in own_only
    assert "tracespec.toml was not run" in own_only


def test_in_pytest_each_target_gets_its_own_verdict(shell):
    entry = ONE.removeprefix("version = 1")
    for name, code in {"a": RIGHT.replace("def gae", "def compute_gae"), "b": WRONG, "c": WRONG}.items():
        shell.write(f"{name}.py", code)
    entries = [entry.replace("ppo", name) for name in "abc"]
    shell.write("tracespec.toml", f"version = 1{''.join(entries)}skip = 'old'")
    done = shell.run("tracespec.toml", "-rA", module="pytest")
    assert re.findall(r"^(PASSED|FAILED) tracespec.toml::(\w)", done.stdout, re.M) == [("PASSED", "a"), ("FAILED", "b")]
    assert "1 failed, 1 passed, 1 skipped" in done.stdout


def test_with_no_file_the_plugin_imports_nothing(shell):
    loaded = "sorted(name for name in sys.modules if name.startswith('tracespec'))"
    shell.write(
        "test_own.py", f"import sys\ndef test_own(): assert {loaded} == ['tracespec', 'tracespec.pytest_plugin']"
    )
    assert shell.run("test_own.py", module="pytest").returncode == 0


def test_in_pytest_a_slip_is_one_error_with_its_line(shell):
    shell.write("tracespec.toml", ONE.replace("algorithm", "algoritm"))
    done = shell.run(module="pytest")
    assert (done.returncode, "line 5: unknown key `algoritm`" in done.stdout, "Traceback" in done.stdout) == (
        2,
        True,
        False,
    )


def test_github_gets_an_annotation_on_the_lines(shell):
    shell.write("a,b/ppo.py", WRONG)
    shell.write("gae.py", RIGHT)
    done = shell.run("check", ".", "--examples", 3, "--output-format", "github")
    annotation, totals = done.stdout.splitlines()
    assert re.match(
        r"::error file=a%2Cb/ppo.py,line=\d+,endLine=\d+,title=tracespec%3A next-episode-leaks::", annotation
    )
    assert (done.returncode, totals) == (1, "FAIL  2 targets: 1 pass, 1 fail")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version = 1", "version = 2", "line 1: this tracespec reads `version = 1`, not 2"),
        ("version = 1", "", "must begin with `version = 1`"),
        ("[[targets]]", "[targets]", "line 3: it needs a [[targets]]"),
        ('"gae"', '"gea"', "line 5: unknown algorithm"),
        ('"gae"', "gae", "line 5"),
        ('"gae"', "“gae”", "line 5"),
        ("examples = 3", 'examples = "3"', "line 6: `examples` must be a whole number"),
        ("examples = 3", 'read.dones = "dun"', "line 6"),
        ("examples = 3", 'accept = ["leak"]', "line 6"),
        ("ppo.py:compute_gae", "ppo.py", "line 4"),
        ("examples = 3", '[[targets]]\ntarget = "ppo.py:compute_gae"', "line 7: `ppo.py:compute_gae` is listed twice"),
    ],
)
def test_a_slip_gets_its_line(tmp_path, old, new, words):
    (tmp_path / "tracespec.toml").write_text(edited(ONE, old, new), "utf-8")
    with pytest.raises(BadInput, match=re.escape(words)):
        read_configuration(tmp_path / "tracespec.toml")


def test_the_file_as_windows_saves_it_reads_the_same(tmp_path):
    (tmp_path / "plain").write_text(STORED, "utf-8")
    (tmp_path / "windows").write_text(STORED.replace("examples/", "examples\\\\"), "utf-8-sig", newline="\r\n")
    assert read_configuration(tmp_path / "windows").entries == read_configuration(tmp_path / "plain").entries


def test_init_pins_the_kind_of_trace(shell):
    right = (ROOT / "examples" / "sarsa.py").read_text("utf-8")
    shell.write("sarsa.py", right)
    assert shell.run("init").returncode == 0
    assert shell.run("check", "--examples", 3).returncode == 0
    shell.write("sarsa.py", edited(right, "] = 1.0", "] += 1.0"))
    assert shell.run("check", "--examples", 3).returncode == 1
