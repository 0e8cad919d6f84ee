"""Notes on a file's own run. A remedy is a claim, so each is tried with a plain loop."""

import re

import numpy as np
import pytest
from check.reviews import reviewed
from check.submissions import load

DATA = {
    "raw": """rng = np.random.default_rng(6)
rows = rng.normal([120, 4], [30, 1], size=(30, 2))
y = 50 + rows @ [2.0, -15] + rng.normal(size=30)
""",
    "scaled": """rng = np.random.default_rng(6)
rows = rng.normal(size=(30, 2))
rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
y = 5 + rows @ [2.0, -1.5] + rng.normal(size=30)
""",
}
LOOP = """X = np.c_[np.ones(len(y)), rows]
theta = np.zeros(X.shape[1])
lr = {rate}
for step in range({steps}):
    theta = theta - lr * {gradient}
"""
# The gradient as the file writes it, and as a multiple of the sum over the rows.
GRADIENTS = {
    "half the mean": ("X.T @ (X @ theta - y) / len(y)", 1 / 30),
    "the mean": ("2 * X.T @ (X @ theta - y) / len(y)", 2 / 30),
    "half the sum": ("X.T @ (X @ theta - y)", 1),
}


def script(data, rate, steps=100, cost="half the mean"):
    return data + LOOP.format(rate=rate, steps=steps, gradient=GRADIENTS[cost][0])


def notes_on(source):
    verdicts, notes = reviewed(source)
    assert {verdict.status for verdict in verdicts.values()} == {"passed"}, verdicts
    return notes


def miss(rows, y, rate, steps):
    """How far a descent on half the sum ends from least squares, as a share of the coefficients."""
    X = np.c_[np.ones(len(y)), rows]
    theta, exact = np.zeros(X.shape[1]), np.linalg.lstsq(X, y, rcond=None)[0]
    for _ in range(steps):
        theta -= rate * X.T @ (X @ theta - y)
    return np.linalg.norm(theta - exact) / np.linalg.norm(exact)


@pytest.mark.parametrize("cost", GRADIENTS)
@pytest.mark.parametrize(
    ("data", "rate", "phrase"),
    [
        ("raw", 0.001, "diverges"),
        ("raw", 1e-7, "has not arrived"),
        ("scaled", 2.5, "diverges"),
        ("scaled", 1e-4, "has not arrived"),
    ],
)
def test_the_remedy_arrives_where_the_run_did_not(data, rate, phrase, cost):
    (note,) = notes_on(script(DATA[data], rate, 40, cost))
    assert phrase in note and ("Standardise" in note) == (data == "raw")
    file, factor = load(DATA[data]), GRADIENTS[cost][1]
    rows, y = file["rows"], file["y"]
    assert miss(rows, y, rate * factor, 40) > 0.1
    if "Standardise" in note:
        rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    better, steps = re.search(r"se lr = (\S+) and at least ([\d,]+) step", note).groups()
    assert miss(rows, y, float(better) * factor, int(steps.replace(",", ""))) < 1e-3


def test_a_loose_loop_that_arrives_gets_no_note():
    assert notes_on(script(DATA["scaled"], 0.3)) == []


def test_a_sweep_of_rates_gets_no_note_though_one_of_its_rates_alone_does():
    source = (
        DATA["scaled"]
        + """X = np.c_[np.ones(30), rows]
def descend(X, y, lr, steps):
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta = theta - lr * X.T @ (X @ theta - y) / len(y)
    return theta
"""
    )
    assert notes_on(source + "for lr in (1e-4, 0.3, 2.5):\n    print(descend(X, y, lr, 50))") == []
    (note,) = notes_on(source + "print(descend(X, y, 1e-4, 50))")
    assert "has not arrived" in note


def test_a_loose_sweep_of_rates_gets_no_note():
    source = """X = np.c_[np.ones(30), rows]
for lr in (1e-4, 0.3, 2.5):
    theta = np.zeros(3)
    for step in range(50):
        theta = theta - lr * X.T @ (X @ theta - y) / len(y)
    print(lr, theta)"""
    assert notes_on(DATA["scaled"] + source) == []


def test_a_run_gets_a_note_on_its_data_file_but_none_on_a_made_up_table(tmp_path):
    path = tmp_path / "houses.txt"
    data = f"table = np.loadtxt({str(path)!r})\nrows, y = table[:, :-1], table[:, -1]\n"
    source = script(data, 1e-7)
    verdicts, notes = reviewed(source)
    (verdict,) = verdicts.values()
    assert "judged on made-up data" in verdict.reading and notes == []

    file = load(DATA["raw"])
    np.savetxt(path, np.c_[file["rows"], file["y"]])
    (note,) = notes_on(source)
    assert "has not arrived" in note


def test_features_in_several_variables_are_not_named_by_one_of_them():
    source = """x1, x2, b, w1, w2, lr = rows[:, 0], rows[:, 1], 0.0, 0.0, 0.0, 0.01
for step in range(300):
    e = b + w1 * x1 + w2 * x2 - y
    b, w1, w2 = b - lr * e.mean(), w1 - lr * (e * x1).mean(), w2 - lr * (e * x2).mean()"""
    (note,) = notes_on(DATA["raw"] + source)
    assert "Standardise the features," in note


BY_ROWS = """X, theta = np.c_[np.ones(30), rows], np.zeros(3)
for epoch in range({epochs}):
    for x, target in zip(X, y):
        theta = theta - {rate} * (x @ theta - target) * x
"""


def test_a_stochastic_run_that_diverges_is_cured_by_scaling():
    (note,) = notes_on(DATA["raw"] + BY_ROWS.format(epochs=50, rate=0.01))
    assert "diverges at a learning rate of 0.01" in note and "Scale the features" in note
    assert notes_on(DATA["scaled"] + BY_ROWS.format(epochs=50, rate=0.01)) == []


def quoted(note):
    """The coefficients that a note says were reached, and those that it says are right."""
    return [np.array(each.split(", "), float) for each in re.findall(r"\[(.+?)]", note)]


def test_a_short_stochastic_run_is_told_where_it_ends():
    source = DATA["scaled"] + BY_ROWS.format(epochs=5, rate=0.001)
    (note,), file = notes_on(source), load(source)
    exact = np.linalg.lstsq(file["X"], file["y"], rcond=None)[0]
    assert "after 5 epochs" in note
    np.testing.assert_allclose(quoted(note), [file["theta"], exact], rtol=1e-3)


def test_a_penalised_run_is_held_against_the_ridge_answer():
    loop = """X, theta, lam = np.c_[np.ones(30), rows], np.zeros(3), 20.0
for step in range({}):
    theta = theta - 0.05 * (X.T @ (X @ theta - y) + lam * np.r_[0, theta[1:]]) / 30"""
    long, short = (DATA["scaled"] + loop.format(steps) for steps in (500, 10))
    verdicts, notes = reviewed(long)
    assert "ridge penalty that spares the intercept" in verdicts["the loop at line 7"].reading
    assert notes == []
    (note,) = notes_on(short)
    assert "where ridge regression gives" in note
    np.testing.assert_allclose(quoted(note), [load(s)["theta"] for s in (short, long)], rtol=1e-3)


def test_features_that_are_almost_the_same_get_no_rate_for_a_remedy():
    data = DATA["scaled"] + "rows[:, 1] = rows[:, 0] + 1e-4 * rows[:, 1]\n"
    (note,) = notes_on(script(data, 0.1, 300))
    assert "so alike" in note and "lr =" not in note
