"""gdreg.check as a notebook or a test suite calls it."""

import pickle
import sys
import traceback
from types import SimpleNamespace

import numpy as np
import pytest
from check.submissions import LOOPS, UNUSUAL, VECTORISED, load, slip

import gdreg
from gdreg.check import running
from gdreg.check.exercises import NAMES, built_in
from gdreg.check.judge import judge


def feedback(name, source):
    with pytest.raises(AssertionError) as caught:
        getattr(gdreg.check, name)(load(source)[name])
    return str(caught.value)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("source", [VECTORISED, LOOPS, UNUSUAL], ids=["numpy", "loops", "unusual"])
def test_a_right_function_passes_in_silence(name, source, capfd, caplog):
    assert getattr(gdreg.check, name)(load(source)[name]) is None
    assert capfd.readouterr() == ("", "")
    assert not caplog.records


@pytest.mark.parametrize(
    "line",
    [
        "sys.stdout.buffer.write(b'x'); sys.stderr.buffer.flush()",
        "sys.stdout.reconfigure(encoding='utf-8'); print('\\u03b8')",
        "print('x'.encode(sys.stdout.encoding), '\\udcc3')",
        "print('x', file=io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')); print('y')",
    ],
)
def test_a_function_may_use_its_output_as_a_real_one(line, capfd):
    source = "import io, sys\n" + slip("cost", "return", f"{line}\n    return")
    gdreg.check.cost(load(source)["cost"])
    assert capfd.readouterr() == ("", "")


def test_a_statement_that_raises_is_not_said_to_run_too_early():
    message = feedback("cost", slip("cost", "return", "X.nope()\n    return"))
    assert "AttributeError" in message and "too early" not in message


def test_report_takes_one_name_or_several_as_text():
    namespace = load(VECTORISED)
    assert list(gdreg.check.report(namespace, require="cost").functions) == ["cost"]
    assert list(gdreg.check.report(namespace, "gradient, cost").functions) == ["cost", "gradient"]


def test_a_wrong_function_prints_nothing_either(capfd):
    source = slip("simple_regression", "y.mean() - slope * x.mean(), slope", "np.polyfit(x, y, 1)")
    assert "swapped" in feedback("simple_regression", source)
    assert "times" in feedback("cost", slip("cost", "total / 2", "total", LOOPS))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", NAMES)
def test_a_hard_coded_answer_fails(name):
    answer = built_in(name).answers[0]
    with pytest.raises(AssertionError, match="hard-coded"):
        getattr(gdreg.check, name)(lambda *arguments: answer)


@pytest.mark.parametrize("name", NAMES)
def test_changing_an_argument_fails(name):
    right, first = load(VECTORISED)[name], built_in(name).parameters[0]

    def careless(*arguments):
        answer = right(*arguments)
        arguments[0][0] += 1
        return answer

    with pytest.raises(AssertionError, match=f"changes its argument {first}"):
        getattr(gdreg.check, name)(careless)


@pytest.mark.parametrize(
    "source",
    [
        "from gdreg import cost",
        "import gdreg\ndef cost(theta, X, y): return gdreg.cost(theta, X, y)",
        "from gdreg import cost as theirs\ncost = lambda *a: theirs(*a)",
        "from gdreg import hypothesis\ndef cost(t, X, y): return np.mean((hypothesis(t,X)-y)**2)/2",
        "def cost(*a):\n    from gdreg.check import reference\n    return reference.cost(*a)",
    ],
)
def test_gdregs_own_functions_do_not_count(source):
    assert "gdreg's own" in feedback("cost", source)


def test_importing_gdreg_for_other_uses_is_fine():
    assert gdreg.check.report(load("import gdreg\nfrom gdreg import lm\n" + VECTORISED)).passed


def statuses(namespace, require):
    verdicts = gdreg.check.report(namespace, require).functions
    return [verdict.status for verdict in verdicts.values()]


def test_a_marked_helper_loses_its_own_marks_alone_and_is_put_back():
    namespace = load(slip("hypothesis", "X @ theta", "2 * X @ theta"))
    theirs = namespace["hypothesis"]
    assert statuses(namespace, NAMES) == ["failed", *["passed"] * 12]
    assert namespace["hypothesis"] is theirs


@pytest.mark.parametrize(
    ("old", "new"),
    [(" / len(y)", " // len(y)"), ("return", "raise NotImplementedError\n    return")],
)
def test_a_slip_in_a_helper_that_is_not_marked_fails_its_caller(old, new):
    namespace = load(slip("gradient", old, new))
    verdict = gdreg.check.report(namespace, "gradient_descent").functions["gradient_descent"]
    assert (verdict.status, verdict.line) == ("failed", 12)
    with pytest.raises(AssertionError, match="line 12"):
        gdreg.check.gradient_descent(namespace["gradient_descent"])


def test_an_absent_helper_is_forgiven_only_if_it_is_marked():
    namespace = load(VECTORISED.replace("def gradient(", "def slope("))
    assert statuses(namespace, "gradient, gradient_descent") == ["missing", "passed"]
    assert statuses(namespace, "gradient_descent") == ["failed"]
    assert "gradient" not in namespace


def test_a_function_that_is_right_with_its_own_helper_passes():
    summed = slip("gradient", " / len(y)", "")
    namespace = load(slip("gradient_descent", "alpha *", "alpha / len(y) *", summed))
    assert statuses(namespace, "gradient_descent") == ["passed"]
    assert statuses(namespace, "gradient, gradient_descent") == ["failed", "passed"]


def test_it_is_replaced_in_a_closure_and_behind_a_helper():
    def hypothesis(theta, X):
        raise NotImplementedError

    def errors(theta, X, y):
        return hypothesis(theta, X) - y

    def cost(theta, X, y):
        return np.mean(errors(theta, X, y) ** 2) / 2

    assert statuses({"hypothesis": hypothesis, "cost": cost}, ()) == ["failed", "passed"]


def test_swapped_parameters_cost_one_function_though_callers_follow_them():
    source = VECTORISED.replace("hypothesis(theta, X)", "hypothesis(X, theta)")
    verdicts = gdreg.check.report(load(source), NAMES[:4]).functions
    assert [verdict.status for verdict in verdicts.values()] == ["failed", *["passed"] * 3]


def test_a_column_costs_one_function_though_callers_expect_it():
    source = slip("hypothesis", "X @ theta", "X @ theta[:, None]")
    gdreg.check.cost(load(slip("cost", "- y", "- y[:, None]", source))["cost"])


def test_a_stand_in_takes_the_students_own_keywords():
    namespace = load(slip("cost", " / 2", "", LOOPS))
    assert statuses(namespace, "cost, gradient_descent") == ["failed", "passed"]


def test_a_second_slip_is_found_with_the_first_put_right():
    source = slip("gradient", "X.T", "2 * X.T", slip("gradient_descent", "theta - ", "theta + "))
    verdict = gdreg.check.report(load(source)).functions["gradient_descent"]
    assert "judged with a correct gradient" in verdict.message and verdict.line == 17


def test_an_exception_is_reported_by_the_students_line_alone():
    function = load("def cost(theta, X, y):\n    m = len(y)\n    return X.nope / m")["cost"]
    with pytest.raises(
        AssertionError, match=r"AttributeError at line 4 \(`return X.nope"
    ) as caught:
        gdreg.check.cost(function)
    assert caught.value.__context__ is None
    assert "gdreg" not in str(caught.value)
    assert len(traceback.extract_tb(caught.value.__traceback__)) == 2  # this test and the check


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("input()", "input()"),
        ("import sys; sys.exit(1)", "sys.exit"),
        ("while True: pass", "endless"),
        ("return cost(theta, X, y)", "RecursionError"),
        ("pass", "returns None"),
        ("return ...", "not written yet"),
        ("return y.sum", "brackets"),
        ("return 1j", "real numbers"),
        ("return [[1], [2, 3]]", "one shape"),
        ("return np.nan", "nan"),
        ("return []", "single number"),
        ("raise ValueError('\\x1b[2J' + 'x' * 10**6)", "..."),
    ],
)
def test_odd_behaviour_gets_a_short_plain_message(body, phrase):
    message = feedback("cost", f"def cost(theta, X, y):\n    {body}")
    assert phrase in message
    assert message.isprintable() and len(message) < 600


def test_a_global_used_by_mistake_is_named():
    message = feedback("cost", "m = 47\n" + slip("cost", "len(y)", "m"))
    assert "reads m from outside" in message


def test_with_no_known_cause_there_is_a_case_to_do_by_hand_and_no_claim():
    message = feedback("cost", "def cost(t, X, y): return np.median((X @ t - y) ** 2) * 0.8")
    assert message == (
        "cost: Try this by hand: with theta = [1, 2], X = [[1, 0], [1, 1], [1, 2], [1, 5]], "
        "y = [2, 1, 5, 8], expected 1.75 but received 2."
    )


def test_a_function_too_slow_to_probe_still_gets_a_case():
    verdict = judge(built_in("cost"), load(slip("cost", "2 * ", ""))["cost"], seconds=-1)
    assert verdict.message.startswith("Try this by hand")


def test_edits_of_exact_arithmetic_cannot_hang_a_check():
    source = slip("normal_equation", "row[-1] for", "3 * row[-1] - 1 for", LOOPS)
    assert "by hand" in feedback("normal_equation", source)


def test_a_misspelt_name_is_pointed_out():
    report = gdreg.check.report(load("def standardise(X): ..."), ["standardize"])
    assert "Is standardise meant" in report.feedback[0]


def test_code_without_source_is_still_judged():
    namespace = {"np": np}
    exec(slip("normal_equation", "X.T @ X", "X.T * X"), namespace)
    assert "element by element" in gdreg.check.report(namespace).feedback[0]


def test_a_check_leaves_the_session_as_it_was():
    function = load(slip("cost", "** 2", "** 3"))["cost"]

    def state():
        return sys.gettrace(), sys.stdout, input, function.__code__, repr(np.random.get_state())

    before = state()
    with pytest.raises(AssertionError, match="should be squared"):
        gdreg.check.cost(function)
    assert state() == before


def test_report_is_a_table_in_a_terminal_and_a_notebook():
    namespace = load(slip("cost", "** 2", "** 2 <b"))
    report = gdreg.check.report(namespace | {"leverage": 3}, ["leverage", "cost", "hypothesis"])
    assert repr(report).splitlines()[:4] == [
        "function    status",
        "hypothesis  passed",
        "cost        failed",
        "leverage    missing",
    ]
    assert repr(report).endswith("1 of 3 functions right.")
    assert "&lt;b" in report._repr_html_() and "<b)" not in report._repr_html_()
    assert not report.passed
    assert pickle.loads(pickle.dumps(report)) == report


def test_report_passes_over_variables_and_numpys_gradient():
    report = gdreg.check.report(load("from numpy import gradient\ncost = 3.2"))
    assert not report.passed
    assert "No function with a check" in repr(report)
    with pytest.raises(gdreg.InputError, match="no check for 'costs'"):
        gdreg.check.report({}, ["costs"])


@pytest.mark.parametrize(
    ("worked", "waited", "runs"), [(0.9, 3, True), (1.1, 0, False), (0, 6, False)]
)
def test_waiting_for_a_processor_does_not_use_up_a_search(monkeypatch, worked, waited, runs):
    clock = SimpleNamespace(process_time=lambda: 0, monotonic=lambda: 0)
    monkeypatch.setattr(running, "time", clock)
    done = []
    with running.time_limit(1):
        clock.process_time, clock.monotonic = lambda: worked, lambda: worked + waited
        running.watch(lambda: done.append(True), {}, 100)
    assert bool(done) == runs
