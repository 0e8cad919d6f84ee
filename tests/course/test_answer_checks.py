"""What `gdreg.check.answer` says to a student."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import gdreg
from gdreg.check import answer
from gdreg.course.ipynb import functions
from gdreg.course.source import Task, Text, read, sources, tasks

TASKS = [task for source in sources() for task in tasks(source)]


def feedback(number, **given):
    with pytest.raises(AssertionError) as caught:
        answer(number, **given)
    return str(caught.value)


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.number)
def test_wrong_values_fail_and_each_hint_is_reached(task):
    for name, asked in task.asked.items():
        if name in functions(task):
            assert name in feedback(task.number, **{name: lambda *arguments: 0.5})
        elif isinstance(asked.right, bool):
            assert name in feedback(task.number, **{name: not asked.right})
        else:
            right = np.array(asked.right)
            for wrong in [right * 1.15 + 1e-6, right * np.nan, right + np.inf, None, "five", True]:
                assert name in feedback(task.number, **{name: wrong})
        for wrong, hint in asked.hints:
            if not isinstance(wrong, bool):
                wrong = np.multiply(wrong, 1.00001)  # as a student might round it
            assert hint in feedback(task.number, **{name: wrong})


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.number)
def test_three_significant_digits_are_enough(task, capsys):
    for name, asked in task.asked.items():
        if asked.about and not isinstance(asked.right, bool):
            answer(task.number, **{name: [float(f"{x:.3g}") for x in np.ravel(asked.right)]})
            assert re.search(f"is right|so far: {name}", capsys.readouterr().out)


def test_every_exercise_but_one_proof_has_a_check():
    unchecked = []
    for source in sources():
        cells = read(source)
        for cell, following in pairwise(cells):
            is_question = isinstance(cell, Text) and "**Exercise" in cell.markdown
            if is_question and not isinstance(following, Task):
                unchecked.append((source.name[:2], re.findall(r"Exercise (\d)", cell.markdown)[0]))
    assert unchecked == [("05", "2")]


@pytest.mark.parametrize(
    "line",
    [[240, 300], (240.0, 300.0), np.array([[240], [300]]), pd.Series([240, 300], ["a", "b"])],
)
def test_any_container_will_do_and_a_part_answer_is_acknowledged(line, capsys):
    answer("1.3", seconds_line=line, seconds_cost=...)
    said = capsys.readouterr().out
    assert said == "Exercise 1.3 is waiting for seconds_cost. Right so far: seconds_line.\n"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ([300, 240], "Check the order."),
        ([-240, -300], "Check the sign."),
        ([243, 300], "keep more digits"),
        ([240, 5], "number 2 of 2"),
        (240, "It should be 2 numbers"),
        ([..., ...], "It should be 2 numbers"),
    ],
)
def test_a_slip_is_named(line, said):
    assert said in feedback("1.3", seconds_line=line)


def test_feedback_keeps_the_answer_back():
    assert "2700" not in feedback("1.3", seconds_line=[1, 2], seconds_cost=7)


def test_the_buggy_gradient_gets_its_diagnosis():
    def my_gradient(theta, X, y):
        return X.T @ (X @ theta - y)

    assert re.search("m times|divide|number of rows", feedback("2.4", my_gradient=my_gradient))


@pytest.mark.parametrize(("number", "name"), [("13.1", "a"), ("1.9", "a"), ("1.1", "cost")])
def test_an_unknown_exercise_or_name_is_refused(number, name):
    with pytest.raises(gdreg.InputError):
        answer(number, **{name: 1})
