"""Regression code in any convention: right code passes, and a slip is given its line."""

import re

import numpy as np
import pytest
from check.reviews import PROGRAMS, reviewed, right_and_wrong, statuses
from check.submissions import LOOPS, UNUSUAL, VECTORISED, load, slip

import gdreg
from gdreg.check.judge import judge
from gdreg.check.recognising import recognise


def slips():
    for title, source in PROGRAMS.items():
        for wrong, line in right_and_wrong(source)[1]:
            changed = wrong.split("\n")[line - 2].strip()
            yield pytest.param(wrong, line, id=f"{title.split(':')[0]}: {changed}")


@pytest.mark.parametrize("title", PROGRAMS)
def test_a_right_program_passes_and_is_told_how_it_was_read(title):
    verdicts, _ = reviewed(PROGRAMS[title])
    assert {verdict.status for verdict in verdicts.values()} == {"passed"}, verdicts
    assert any(title.split(": ")[1] in verdict.reading for verdict in verdicts.values()), verdicts


@pytest.mark.parametrize(("source", "line"), list(slips()))
def test_a_slip_fails_one_function_at_its_line(source, line):
    verdicts, _ = reviewed(source)
    assert [each.line for each in verdicts.values() if each.status == "failed"] == [line], verdicts


def test_an_unknown_method_that_ends_elsewhere_is_not_passed():
    source = PROGRAMS["conjugate gradients: judged only by where it ends"]
    (verdict,) = reviewed(source.replace("r - length", "r + length"))[0].values()
    assert verdict.status != "passed" and "does not end at the least-squares fit" in verdict.message


DESCENT = """def cost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2
def descend(X, y, theta, rate, steps):
    history = []
    for _ in range(steps):
        theta = theta - rate * X.T @ (X @ theta - y) / len(y)
        history.append(cost(X, y, theta))
    return theta, history
"""
DATA = """area = np.array([50.0, 65, 80, 120, 150, 210])
X, y = np.c_[np.ones(6), area], 40 + 2 * area + np.array([3, -2, 1, -4, 2, 0])
"""


@pytest.mark.parametrize("source", [VECTORISED, LOOPS, UNUSUAL], ids=["numpy", "loops", "unusual"])
def test_gdregs_own_convention_is_one_among_the_others(source):
    results = gdreg.check.review(load(source))
    assert results.passed and len(results.functions) >= 12


@pytest.mark.parametrize(
    "body", ["np.sum((w * x + b - y) ** 2) / 2 * len(x)", "np.linalg.norm(w * x + b - y)"]
)
def test_a_slip_is_not_excused_by_a_shape_in_which_it_is_harmless(body):
    assert statuses(f"def compute_cost(x, y, w, b):\n    return {body}") == {
        "compute_cost": "failed"
    }


def test_a_star_for_a_matrix_product_is_not_excused_as_np_matrix():
    source = "def normal_equation(X, y):\n    return np.linalg.inv(X.T * X) * X.T * y"
    assert statuses(source) == {"normal_equation": "failed"}


def test_a_gradient_must_match_its_own_cost():
    verdicts, _ = reviewed(DESCENT.replace(" / len(y)", ""))
    assert verdicts["descend"].line == 7 and "half the mean" in verdicts["descend"].message
    assert statuses(DESCENT.replace("rate *", "2 * rate *"))["descend"] == "failed"


def test_a_descent_may_leave_the_two_of_its_derivative_to_the_rate():
    assert set(statuses(DESCENT.replace(" / 2", "")).values()) == {"passed"}


def test_a_wrong_function_with_an_unusual_name_is_not_skipped():
    source = "def hypothesis(theta, X):\n    return X @ theta\n"
    source += "def Cost(theta, X, y):\n    return np.mean(hypothesis(theta, X) - y) / 2"
    assert statuses(source) == {"hypothesis": "passed", "Cost": "failed"}


@pytest.mark.parametrize(
    "source",
    [
        "def cost(X, y, theta, verbose_level, folder_name):\n    return (X @ theta - y) @ y",
        "import no_such_module as nm\ndef cost(X, y, w):\n    return nm.mean((X @ w - y) ** 2)",
    ],
)
def test_code_that_cannot_be_judged_is_unchecked_and_not_failed(source):
    (verdict,) = reviewed(source)[0].values()
    assert verdict.status == "unchecked" and "To have it checked" in verdict.message


def test_another_model_is_unchecked_and_not_told_to_rename_its_arguments():
    source = "def cost(X, y, w):\n    return np.mean((sigmoid(X @ w) - y) ** 2)"
    (verdict,) = reviewed(source)[0].values()
    assert verdict.status == "unchecked" and "Move it to another file" in verdict.message
    assert "usual names" not in verdict.message


def test_shapes_that_the_file_itself_passes_are_the_ones_that_count():
    verdicts, _ = reviewed(DESCENT + DATA + "descend(X, y[:, None], np.zeros(2), 1e-5, 10)")
    assert any("y of shape (6, 1)" in verdict.message for verdict in verdicts.values())


@pytest.mark.parametrize(("rate", "phrase"), [(0.01, "diverges"), (1e-5, "has not arrived")])
def test_the_remedy_for_the_files_own_run_works(rate, phrase):
    verdicts, (note,) = reviewed(DESCENT + DATA + f"descend(X, y, np.zeros(2), {rate}, 200)")
    assert {verdict.status for verdict in verdicts.values()} == {"passed"}
    assert phrase in note and "Standardise X" in note
    rate, steps = re.search(r"use rate = (\S+) and at least (\d+)", note).groups()
    file = load(DESCENT + DATA)
    X, y, area = file["X"], file["y"], file["area"]
    X[:, 1] = (area - area.mean()) / area.std()
    theta, _ = file["descend"](X, y, np.zeros(2), float(rate), int(steps))
    np.testing.assert_allclose(theta, np.linalg.lstsq(X, y, rcond=None)[0], rtol=1e-3)


def test_the_limit_is_in_the_students_own_convention():
    source = DESCENT.replace(" / 2", "").replace("rate *", "2 * rate *") + DATA
    (note,) = reviewed(source + "descend(X, y, np.zeros(2), 0.01, 50)")[1]
    limit, file = float(re.search(r"above rate = (\S+)\. ", note)[1]), load(source)
    for factor, grows in ((0.98, False), (1.02, True)):
        _, costs = file["descend"](file["X"], file["y"], np.zeros(2), factor * limit, 50)
        assert (costs[-1] > costs[0]) == grows


def test_a_run_that_arrives_gets_no_note():
    data = DATA.replace("area]", "(area - 100) / 50]")
    assert reviewed(DESCENT + data + "descend(X, y, np.zeros(2), 0.5, 200)")[1] == []


def test_a_review_leaves_the_session_as_it_was():
    namespace = load(slip("cost", "** 2", "** 3", LOOPS))

    def state():
        # Python itself adds a registry to any namespace whose code has warned.
        names = [name for name in namespace if name != "__warningregistry__"]
        codes = [getattr(namespace[name], "__code__", None) for name in names]
        return codes, names, np.random.default_rng, repr(np.random.get_state())

    before = state()
    assert not gdreg.check.review(namespace).passed
    assert state() == before


def test_review_refuses_what_is_not_code():
    with pytest.raises(gdreg.InputError, match="a function, a class or globals"):
        gdreg.check.review("homework.py")


def test_right_code_in_another_order_is_told_so_and_not_blamed():
    with pytest.raises(AssertionError, match=r"another convention, cost\(X, y, theta\)") as caught:
        gdreg.check.cost(load(DESCENT)["cost"])
    assert "line" not in str(caught.value)


def test_a_recognised_exercise_holds_others_to_its_convention():
    exercise = recognise(load(DESCENT)["cost"], seed=1)
    assert exercise.parameters == ("X", "y", "theta")
    assert judge(exercise, load(DESCENT)["cost"]).status == "passed"
    message = judge(exercise, load(DESCENT.replace(" / 2", ""))["cost"]).message
    assert "another convention" in message and "half the mean squared error" in message
    assert recognise(load(DESCENT.replace("** 2", "** 3"))["cost"], seed=1) is None
