"""Results of every version open whole, and today's name no module."""

import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gdreg
from gdreg.support import pickling

STORED = Path(__file__).parent / "stored"
CARS = "dist ~ speed", gdreg.load("cars")


@pytest.fixture(scope="module")
def old():
    return gdreg.read_pickle(STORED / "version_1.pickle")


def test_old_results_print_as_they_did(old):
    for name, result in old["results"].items():
        if name not in ("curvature", "estimator"):  # these two print more than they did
            assert str(result) == old["printed"][name], name
    words = str(old["results"]["curvature"]).split()
    assert set(old["printed"]["curvature"].split()) <= set(words)


def test_old_results_predict_as_they_did(old):
    results, new = old["results"], old["new rows"]
    for name, predicted in old["predicted"].items():
        assert_allclose(results[name].predict(new), predicted, rtol=1e-12, err_msg=name)
    assert_allclose(results["fit"].predict(new, "prediction"), old["intervals"])
    assert_allclose(results["fit"].augment().iloc[:, -5:], old["augmented"])
    assert str(results["fit"].summary()) == old["printed"]["summary"]
    estimator = results["estimator"]
    assert_allclose(estimator.predict(new[["wt", "hp"]]), estimator.run_.predict(new))
    assert estimator.get_params()["steps"] == 9 and estimator.get_params()["ridge"] == 0


def test_old_runs_can_do_all_that_new_ones_can(old):
    results = old["results"]
    verdicts = {
        "default": "agrees", "momentum": "oscillating", "diverged": "diverged",
        "own path": "not arrived", "not unique": "too few steps",
    }  # fmt: skip
    for name, verdict in verdicts.items():
        assert gdreg.compare(results[name]).verdict == verdict
    assert str(results["momentum"].explain(2)) == old["printed"]["explanation"]
    assert results["comparison"].run is results["momentum"]
    assert results["schedule"].alpha(3) == 0.001 / 4
    assert results["rate"](0) == results["planned"].rates[0]
    assert_allclose(results["not unique"].standardised.deviations[-1], 1)
    assert not results["default"].thetas.flags.writeable
    assert not results["checks"].passed


def test_old_results_pickle_again_in_todays_form(old):
    again = pickle.loads(pickle.dumps(old["results"]))
    assert {name: str(result) for name, result in again.items()} == {
        name: str(result) for name, result in old["results"].items()
    }


def test_an_old_animation_has_its_frames(old, tmp_path):
    assert old["animation"].steps == old["frames"]
    old["animation"].save(tmp_path)
    assert len(list(tmp_path.glob("*.png"))) == 4


def test_the_oldest_protocol_opens():
    run = gdreg.read_pickle(STORED / "version_1_text.pickle")
    assert_allclose(run.thetas[1], [0.8 / 3, 1.1 / 3])
    assert gdreg.compare(run).verdict == "too few steps"


def halving(gradient, state, alpha):
    return -alpha * gradient / 2, state


@pytest.mark.parametrize(
    "options",
    [
        {"method": "adam", "ridge": 2, "loss": "mse", "weights": "speed"},
        {"method": gdreg.rules.rmsprop(beta=0.9), "steps": 5},
        {"method": "conjugate_gradient"},
        {"method": "nesterov", "batch_size": 5, "steps": 20},
        {"method": halving, "steps": 5},
    ],
)
def test_a_pickle_is_plain_values_and_gives_the_same_result(options, tmp_path):
    run = gdreg.gradient_descent("dist ~ poly(speed, 2)", CARS[1], **options)
    results = [run, gdreg.compare(run), run.explain(1), run.standardised, gdreg.curvature(*CARS)]
    results += [gdreg.lm(*CARS), gdreg.lm(*CARS).summary()]
    data = pickle.dumps(results)
    texts = {text for _, text, _ in pickletools.genops(data) if isinstance(text, str)}
    assert {text for text in texts if text.startswith("gdreg.") and " " not in text} == set()
    (tmp_path / "results.pickle").write_bytes(data)
    for copies in (pickle.loads(data), gdreg.read_pickle(tmp_path / "results.pickle")):
        assert list(map(str, copies)) == list(map(str, results))
        assert str(gdreg.compare(copies[0])) == str(results[1])
        assert str(copies[0].explain(1)) == str(results[2])
        assert_array_equal(copies[0].costs_on(CARS[1]), run.costs_on(CARS[1]))


def test_pickles_of_the_present_version_keep_opening():
    """If this fails, a stored field has changed: raise VERSION, and convert the old fields."""
    run, comparison, fit, shape = gdreg.read_pickle(STORED / "version_2.pickle")
    best = np.polyfit([0, 1, 2, 4], [1, 3, 4, 9], 1)[::-1]
    assert_allclose(fit.predict({"x": [3]}), best @ [1, 3])
    assert comparison.verdict == gdreg.compare(run).verdict and "old v" in str(run.explain(2))
    assert shape.alpha_limit > 0


def test_what_cannot_be_opened_says_why(tmp_path, monkeypatch):
    with pytest.raises(gdreg.InputError, match="Cannot read"):
        gdreg.read_pickle(tmp_path / "absent.pickle")
    data = pickle.dumps(gdreg.curvature(*CARS))
    (tmp_path / "cut.pickle").write_bytes(data[:100])
    with pytest.raises(gdreg.InputError, match="not a whole pickle"):
        gdreg.read_pickle(tmp_path / "cut.pickle")
    monkeypatch.setattr(pickling, "VERSION", 1)
    with pytest.raises(gdreg.InputError, match="later gdreg"):
        pickle.loads(data)
