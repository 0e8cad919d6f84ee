"""Every statistic, held against statsmodels or a plain computation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from gdreg import lm


def sample(m, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"a": rng.normal(5, 2, m), "b": rng.normal(size=m)})
    table["g"], table["w"] = np.resize(["u", "v", "w"], m), rng.uniform(0.2, 5, m)
    table["y"] = 1 + 0.3 * table.a + (table.g == "v") + rng.normal(size=m)
    return table.set_axis([f"r{i}" for i in range(m)])


@pytest.mark.parametrize("m", [12, 9000])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ 0 + a + b", "y ~ g + a"])
def test_every_table(formula, weighted, m):
    table, new = sample(m), sample(5, seed=1)
    fit = lm(formula, table, weights="w" if weighted else None)
    w = table.w.to_numpy() if weighted else np.ones(m)
    peer = smf.wls(formula, table, weights=w).fit()

    expected = [peer.params, peer.bse, peer.tvalues, peer.pvalues, *peer.conf_int(0.1).T.values]
    assert_allclose(fit.tidy(0.9).drop(columns="term").T, expected, rtol=1e-7, atol=1e-300)
    assert_allclose(fit.confint(0.9), peer.conf_int(0.1), rtol=1e-7)

    expected = {
        "r.squared": peer.rsquared, "adj.r.squared": peer.rsquared_adj, "sigma": peer.scale**0.5,
        "statistic": peer.fvalue, "p.value": peer.f_pvalue, "df": peer.df_model, "logLik": peer.llf,
        "AIC": peer.aic + 2, "BIC": peer.bic + np.log(m), "deviance": peer.ssr,
        "df.residual": peer.df_resid, "nobs": m,
    }  # fmt: skip
    assert list(fit.glance()) == list(expected)
    assert_allclose(fit.glance().iloc[0], list(expected.values()), rtol=1e-8, atol=1e-300)
    assert_allclose([fit.sse, fit.sst], [peer.ssr, peer.ssr + peer.ess])

    pull = sm.OLS(peer.model.wendog, peer.model.wexog).fit().get_influence()
    expected = {
        ".fitted": peer.fittedvalues, ".resid": peer.resid, ".hat": pull.hat_matrix_diag,
        ".cooksd": pull.cooks_distance[0], ".std.resid": pull.resid_studentized_internal,
    }  # fmt: skip
    pd.testing.assert_frame_equal(fit.augment(), table.assign(**expected), rtol=1e-8, atol=1e-12)

    bands = peer.get_prediction(new, weights=new.w if weighted else 1.0).summary_frame(alpha=0.2)
    assert_allclose(fit.predict(new), bands["mean"])
    for kind, prefix in (("confidence", "mean"), ("prediction", "obs")):
        got = fit.predict(new, kind, level=0.8)
        assert list(got) == ["fit", "lwr", "upr"] and got.index.equals(new.index)
        assert_allclose(got, bands[["mean", f"{prefix}_ci_lower", f"{prefix}_ci_upper"]], rtol=1e-7)


@pytest.mark.parametrize("weights", [None, "w"])
def test_sequential_anova_is_the_drop_in_sse_term_by_term(weights):
    table = sample(40)
    w = table.w if weights else 1.0
    formulas = ["y ~ 1", "y ~ b", "y ~ b + g", "y ~ b + g + a", "y ~ b + g * a"]
    peers = [smf.wls(formula, table, weights=w).fit() for formula in formulas]
    expected = sm.stats.anova_lm(*peers).iloc[1:]
    got = lm(formulas[-1], table, weights=weights).anova()
    assert list(got) == ["term", "df", "sumsq", "meansq", "statistic", "p.value"]
    assert list(got.term) == ["b", "g", "a", "g:a", "Residuals"]
    assert list(got.df) == [1, 2, 1, 2, 33]
    assert_allclose(got.sumsq, [*expected.ss_diff, peers[-1].ssr])
    assert_allclose(got.meansq, got.sumsq / got.df)
    assert_allclose(got.statistic, [*expected.F, np.nan])
    assert_allclose(got["p.value"][3], expected["Pr(>F)"].iloc[-1])


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("smaller", ["y ~ 1", "y ~ 0 + a", "y ~ I(a + b)", "y ~ g"])
def test_nested_f_test_in_either_order(smaller, weights):
    table = sample(40)
    formulas = (smaller, "y ~ a + b + g")
    small, large = (lm(formula, table, weights=weights) for formula in formulas)
    peers = [smf.wls(f, table, weights=table.w if weights else 1.0).fit() for f in formulas]
    got = large.anova(small)
    assert list(got.term) == list(formulas)
    assert_allclose(got[["statistic", "p.value", "df"]].iloc[1], peers[1].compare_f_test(peers[0]))
    assert_allclose(got.rss, [peer.ssr for peer in peers])
    pd.testing.assert_frame_equal(small.anova(large), got)


def test_arrays_give_what_the_formula_gives():
    table = sample(30)
    by_formula = lm("y ~ a + b", table, weights="w")
    by_arrays = lm(table[["a", "b"]], table.y, weights=table.w)
    pd.testing.assert_frame_equal(by_arrays.tidy(), by_formula.tidy())
    pd.testing.assert_frame_equal(by_arrays.anova(), by_formula.anova())
    pd.testing.assert_frame_equal(
        by_arrays.augment(), by_formula.augment().drop(columns=["g", "w"])
    )
    assert_allclose(by_arrays.predict(table[["b", "a"]]), by_formula.fitted)
