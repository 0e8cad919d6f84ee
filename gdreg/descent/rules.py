"""The update rules. Read this file third, after model.py and loop.py.

A rule is a function  rule(gradient, state, alpha) -> (change, state).  The loop adds the change to
θ, and hands the state back at the next step. At the first step the state is None. Below, g is the
gradient, and squares, roots and quotients are taken coefficient by coefficient.

Each function here makes a rule from its settings. The forms and the defaults are PyTorch's. What
follows each rule is a label for gdreg's reports, and can be skipped. To add a rule, write its
maker, label it (method.py explains the fields), and put its name in METHODS.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gdreg.data.inputs import Array, fraction, number_in
from gdreg.descent.method import Method
from gdreg.support.errors import InputError

METHODS = ("gd", "nesterov", "adagrad", "rmsprop", "adam")
SEARCHES = ("line_search", "conjugate_gradient")  # these are made from the shape of J


def gd(momentum: float = 0.0) -> Method:
    """Step against the gradient. With momentum β, step against a fading sum of all gradients.

    v ← βv + g,   change = −αv.   With β = 0, that is  change = −αg.
    """
    beta = fraction(momentum, "momentum")

    def plain(g: Array, state: None, alpha: float) -> tuple[Array, None]:
        return -alpha * g, state

    def with_momentum(g: Array, v: Array | None, alpha: float) -> tuple[Array, Array]:
        v = g if v is None else beta * v + g
        return -alpha * v, v

    if beta == 0:
        equation = "change = -alpha * gradient"
        return Method("gd", plain, {"momentum": beta}, equation, family="linear")
    equation = f"v = {beta:g} * old v + gradient, and change = -alpha * v"
    return Method(
        "gd", with_momentum, {"momentum": beta}, equation, family="linear", state_names=("v",)
    )


def nesterov(momentum: float = 0.9) -> Method:
    """Momentum that looks one step ahead, and so overshoots less.

    v ← βv + g,   change = −α(g + βv)
    """
    beta = fraction(momentum, "momentum")

    def rule(g: Array, v: Array | None, alpha: float) -> tuple[Array, Array]:
        v = g if v is None else beta * v + g
        return -alpha * (g + beta * v), v

    equation = f"v = {beta:g} * old v + gradient, and change = -alpha * (gradient + {beta:g} * v)"
    return Method(
        "nesterov", rule, {"momentum": beta}, equation, family="linear", state_names=("v",)
    )


def adagrad(eps: float = 1e-10) -> Method:
    """Give each coefficient its own rate, which shrinks as its squared gradients add up.

    s ← s + g²,   change = −αg / (√s + ε)
    """
    eps = number_in(eps, "eps", 0, math.inf)

    def rule(g: Array, state: Any, alpha: float) -> tuple[Array, Array]:
        s = 0.0 if state is None else state
        s = s + g**2
        return -alpha * g / (np.sqrt(s) + eps), s

    equation = f"s = old s + gradient^2, and change = -alpha * gradient / (sqrt(s) + {eps:g})"
    return Method(
        "adagrad",
        rule,
        {"eps": eps},
        equation,
        family="adaptive",
        state_names=("s",),
        rate_share=0.5,
    )


def rmsprop(beta: float = 0.99, eps: float = 1e-8) -> Method:
    """AdaGrad that forgets: s is a running mean of the squared gradients, not their sum.

    s ← βs + (1 − β)g²,   change = −αg / (√s + ε)
    """
    beta, eps = fraction(beta, "beta"), number_in(eps, "eps", 0, math.inf)

    def rule(g: Array, state: Any, alpha: float) -> tuple[Array, Array]:
        s = 0.0 if state is None else state
        s = beta * s + (1 - beta) * g**2
        return -alpha * g / (np.sqrt(s) + eps), s

    equation = (
        f"s = {beta:g} * old s + {1 - beta:g} * gradient^2, and "
        f"change = -alpha * gradient / (sqrt(s) + {eps:g})"
    )
    return Method(
        "rmsprop",
        rule,
        {"beta": beta, "eps": eps},
        equation,
        family="adaptive",
        state_names=("s",),
        rate_share=0.02,
        memory=1 / (1 - beta),
    )


def adam(betas: tuple[float, float] = (0.9, 0.999), eps: float = 1e-8) -> Method:
    """RMSProp with momentum. Both running means start at 0, so at step t they are scaled up.

    v ← β₁v + (1 − β₁)g,    v̂ = v / (1 − β₁ᵗ)
    s ← β₂s + (1 − β₂)g²,   ŝ = s / (1 − β₂ᵗ),   change = −αv̂ / (√ŝ + ε)
    """
    if np.shape(betas) != (2,):
        raise InputError(f"betas must be two numbers, such as (0.9, 0.999); got {betas!r}.")
    beta1, beta2 = (fraction(beta, "Each of betas") for beta in betas)
    eps = number_in(eps, "eps", 0, math.inf)

    def rule(g: Array, state: Any, alpha: float) -> tuple[Array, Any]:
        v, s, t = (0.0, 0.0, 0) if state is None else state
        t = t + 1
        v = beta1 * v + (1 - beta1) * g
        s = beta2 * s + (1 - beta2) * g**2
        v_hat = v / (1 - beta1**t)
        s_hat = s / (1 - beta2**t)
        return -alpha * v_hat / (np.sqrt(s_hat) + eps), (v, s, t)

    equation = (
        f"v = {beta1:g} * old v + {1 - beta1:g} * gradient, "
        f"s = {beta2:g} * old s + {1 - beta2:g} * gradient^2, and at step t, change = -alpha * "
        f"(v / (1 - {beta1:g}^t)) / (sqrt(s / (1 - {beta2:g}^t)) + {eps:g})"
    )
    return Method(
        "adam",
        rule,
        {"betas": (beta1, beta2), "eps": eps},
        equation,
        family="adaptive",
        state_names=("v", "s"),
        rate_share=0.1,
        memory=1 / (1 - beta2),
    )


# Along any direction d, J is a parabola. This gives its second derivative, dᵀHd.
SecondDerivative = Callable[[Array], float]


def line_search(second_derivative: SecondDerivative) -> Method:
    """Step against the gradient, exactly as far as the cost keeps falling."""

    def rule(g: Array, state: None, alpha: float) -> tuple[Array, None]:
        return _to_lowest_point(-g, g, second_derivative), state

    equation = "change is the multiple of -gradient that makes the cost least"
    return Method("line_search", rule, {}, equation, family="search")


def conjugate_gradient(second_derivative: SecondDerivative) -> Method:
    """A line search whose directions never undo the earlier steps, so that p steps are enough.

    d ← −g + βd,   where β = gᵀ(g − g₀) / g₀ᵀg₀ and g₀ is the previous gradient
    """

    def rule(g: Array, state: Any, alpha: float) -> tuple[Array, Any]:
        d = -g
        if state is not None:
            old_d, old_g = state
            beta = g @ (g - old_g) / (old_g @ old_g)
            if beta > 0:  # it always is, until rounding takes over
                d = -g + beta * old_d
        return _to_lowest_point(d, g, second_derivative), (d, g)

    equation = (
        "d = -gradient + beta * old d, with the beta that keeps d from undoing the earlier steps, "
        "and change is the multiple of d that makes the cost least"
    )
    return Method("conjugate_gradient", rule, {}, equation, family="search", state_names=("d",))


def _to_lowest_point(d: Array, g: Array, second_derivative: SecondDerivative) -> Array:
    """The step along d to the bottom of the parabola:  change = −(gᵀd / dᵀHd) d."""
    curvature = second_derivative(d)
    if curvature == 0:  # the gradient is zero: there is nowhere to go
        return np.zeros_like(d)
    return -(g @ d) / curvature * d
