"""The limit on the learning rate, in words."""

from decimal import Decimal

from gdreg.objective.forecast import PLAIN, Response
from gdreg.objective.quadratic import Objective
from gdreg.support.display import digits_apart


def limit_in_words(
    objective: Objective, response: Response = PLAIN, alpha: float | None = None
) -> str:
    """The limit's formula and its value, with enough digits to tell it from `alpha`."""
    if not response.momentum:
        formula = f"{response.limit:.3g}/L"
    elif abs(response.limit - 2 * (1 + response.momentum)) < 1e-12:
        formula = "2(1 + momentum)/L"
    else:
        formula = f"{response.limit:.4g}/L"
    limit = objective.over_L(response.limit)
    if not limit:  # too small for a float
        return f"{formula} = {Decimal(response.limit) / Decimal(objective.root_L) ** 2:.3g}"
    digits = 3 if alpha is None else digits_apart(limit, alpha)
    return f"{formula} = {limit:.{digits}g}"
