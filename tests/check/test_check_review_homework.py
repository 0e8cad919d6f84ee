"""Scripts in several parts: sweeps, held-out rows, and runs that follow one another."""

import re

import numpy as np
import pytest
from check.reviews import (
    assert_passes,
    failed_lines,
    failures,
    programs,
    reviewed,
    right_and_wrong,
)
from check.submissions import load

DATA = """rng = np.random.default_rng(5)
rows = rng.normal([120, 40], [30, 8], size=(60, 2))
prices = 50 + rows @ [2.0, -1.5] + rng.normal(0, 9, size=60)
y_train, y_test = prices[:45], prices[45:]
mu, sd = rows[:45].mean(axis=0), rows[:45].std(axis=0)
A = np.c_[np.ones(45), (rows[:45] - mu) / sd]
B = np.c_[np.ones(15), (rows[45:] - mu) / sd]
"""
DESCENT = (
    DATA
    + """def cost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2
def descend(X, y, theta, alpha, steps=200):
    costs = []
    for _ in range(steps):
        theta -= alpha * X.T @ (X @ theta - y) / len(y)
        costs.append(cost(X, y, theta))
    return theta, costs
"""
)
FITTED = DESCENT + "theta, costs = descend(A, y_train, np.zeros(3), 0.1)\n"
SWEEP = (
    DESCENT
    + """for alpha in [0.01, 0.1]:
    theta, costs = descend(A, y_train, np.zeros(3), alpha)
    print(alpha, costs[49])
"""
)

OPENINGS = {"alone": "", "data": DATA, "descent": DESCENT, "fitted": FITTED, "sweep": SWEEP}


def scripts(file):
    return {
        title: OPENINGS[title.rpartition(": ")[2]] + source
        for title, source in programs(file).items()
    }


SLIPS, LOOK_ALIKES = scripts("homework_slips.txt"), scripts("homework_look_alikes.txt")


@pytest.mark.parametrize("title", SLIPS)
def test_the_script_passes_and_its_slip_fails_at_its_line(title):
    right, ((wrong, line),) = right_and_wrong(SLIPS[title])
    assert_passes(right)
    assert failed_lines(wrong) == [line]


@pytest.mark.parametrize("title", LOOK_ALIKES)
def test_right_code_that_looks_like_a_slip_passes(title):
    assert_passes(LOOK_ALIKES[title])


def test_a_row_that_is_scaled_into_an_integer_array_fails():
    source = FITTED + "house = np.array([1, 131, {}])\nhouse[1:] = (house[1:] - mu) / sd"
    assert_passes(source.format("37.0"))
    (verdict,) = failures(source.format("37")).values()
    assert "At line 19" in verdict.message and "`house` is an integer array" in verdict.message


def test_two_runs_whose_results_are_kept_apart_must_not_share_a_start():
    source = (
        DESCENT
        + """theta = np.zeros(3)
slow, _ = descend(A, y_train, {}, 0.03)
quick, _ = descend(A, y_train, theta, 0.1)"""
    )
    assert_passes(source.format("theta.copy()"))
    assert failed_lines(source.format("theta")) == [19]


def test_derivatives_that_one_method_adds_up_and_none_resets_are_found():
    source = (
        DATA
        + """class Model:
    w, b, dw, db = np.zeros(2), 0.0, 0.0, 0.0
    def backward(self, X, y):
        error = (X @ self.w + self.b - y) / len(y)
        self.dw {0} X.T @ error
        self.db {0} error.sum()
    def step(self, lr):
        self.w, self.b = self.w - lr * self.dw, self.b - lr * self.db
net, X = Model(), A[:, 1:]
net.w = np.zeros(2)
for epoch in range(200):
    net.backward(X, y_train)
    net.step(0.1)"""
    )
    assert_passes(source.format("="))
    assert failed_lines(source.format("+=")) == [13]


def test_derivatives_that_have_changed_places_are_not_blamed_on_the_prediction():
    source = (
        DATA
        + """x, w, b = A[:, 1], 0.5, 0.5
for _ in range(300):
    error = w * x + b - y_train
    grad_w, grad_b = np.mean(error * x), np.mean(error)
    w -= 0.1 * grad_b
    b -= 0.1 * grad_w"""
    )
    assert failed_lines(source) in ([12], [13])


def test_ones_that_a_class_scales_away_are_found():
    source = (
        DATA
        + """class Model:
    def fit(self, X, y, alpha=0.1, steps=200):
        self.mean, self.std = X.mean(axis=0), X.std(axis=0)
        X = (X - self.mean) / (self.std + 1e-8)
        self.theta = np.zeros(X.shape[1])
        for _ in range(steps):
            self.theta -= alpha * X.T @ (X @ self.theta - y) / len(y)
Model().fit(np.c_[np.ones(60), rows], prices)"""
    )
    assert failed_lines(source) == [12]


def test_a_sweep_gets_a_note_only_if_none_of_its_rates_arrives():
    source = DESCENT + "for alpha in {}:\n    theta, _ = descend(A, y_train, np.zeros(3), alpha)"
    assert reviewed(source.format([0.001, 0.1, 5]))[1] == []
    (note,) = reviewed(source.format([0.0001, 0.001]))[1]
    assert "at a learning rate of 0.001" in note and "None of its 2 runs arrives" in note
    rate, steps = re.search(r"alpha = ([\d.]+) and at least (\d+) step", note).groups()
    followed = load(f"{DESCENT}theta, _ = descend(A, y_train, np.zeros(3), {rate}, {steps})")
    exact = np.linalg.lstsq(followed["A"], followed["y_train"], rcond=None)[0]
    np.testing.assert_allclose(followed["theta"], exact, rtol=0.01)
