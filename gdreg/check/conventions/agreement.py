"""Pieces that are each right alone must also agree: a gradient with its own cost, for one."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from gdreg.check.conventions.layouts import Layout
from gdreg.check.diagnosis.syntax import text
from gdreg.check.forms import CostForm, absorbs_two
from gdreg.check.static import names
from gdreg.check.static.pieces import Piece


def misfits(right: Mapping[Piece, Any]) -> Iterator[tuple[Piece, Layout]]:
    """Each function that is right only for data or coefficients laid out otherwise than they are
    in the file's fit, with the fit's layout."""
    yield from _with_other_targets(right)
    fits = [each for piece, each in right.items() if each.reading.role == "fit" and not piece.owner]
    for piece, (reading, _, _) in right.items():
        if reading.role == "fit" or piece.owner or piece.seen or len(fits) != 1:
            continue
        mine, theirs, pick = reading.layout, fits[0].reading.layout, fits[0].pick
        if mine.X == "columns" and theirs.X == "rows" and not _is_used(piece, right):
            yield piece, mine._replace(X="rows", y=theirs.y)
        (fit,) = (other for other in right if right[other] is fits[0])
        names_alike = fits[0].reading.meanings.items() & reading.meanings.items()
        takes_same_X = any(meaning == "X" for _, meaning in names_alike)
        is_alone = sum(each.reading.layout.ones == "given" for each in right.values()) == 1
        if reading.role == "predict" and mine.ones == "given" and takes_same_X and is_alone:
            is_inline = fit.hints.adds_ones and "ones(" in text(fit.own_nodes[0])
            is_unexplained = not piece.function.__doc__ and not _is_used(piece, right)
            if is_inline and is_unexplained:  # the fit adds the ones, and so must this
                yield piece, mine._replace(ones="inside")
        is_whole = pick and len(pick.keys) == 1 and theirs.ones == mine.ones == "inside"
        is_whole = is_whole and mine.container != "pandas"  # whose coefficients may have labels
        if (
            is_whole
            and "theta" in reading.takes
            and pick.intercept_last != (mine.intercept == "last")
        ):
            yield piece, mine._replace(intercept="last" if pick.intercept_last else "first")


def _with_other_targets(right: Mapping[Piece, Any]) -> Iterator[tuple[Piece, Layout]]:
    """A count along the wrong axis can be right for a row of targets where the file has a column,
    or the other way round."""
    called = [piece for piece in right if right[piece].reading.role == "fit" and piece.seen]
    for piece, (reading, _, _) in right.items() if len(called) == 1 else ():
        mine, theirs = reading.layout, right[called[0]].reading.layout
        is_its_measure = reading.role in ("cost", "score") and piece.owner is called[0].owner
        if is_its_measure and not piece.seen and {mine.y, theirs.y} == {"row", "column"}:
            yield piece, mine._replace(y=theirs.y, X=theirs.X)


def _is_used(piece: Piece, right: Collection[Piece]) -> bool:
    return any(piece.family[0] in other.family[1:] for other in right)


def disagreements(
    right: Mapping[Piece, Any], tried: Collection[Piece]
) -> Iterator[tuple[Piece, CostForm]]:
    """Each piece that is out of step with the others, and the objective that it should have.

    `right` has the attempt of each right piece. A gradient may leave its factor to one of the
    `tried` pieces that uses it."""
    costs = [piece for piece, attempt in right.items() if attempt.reading.role == "cost"]
    for piece, attempt in right.items():
        role, mine = attempt.reading.role, attempt.result.objective
        users = [other for other in tried if piece.family[0] in other.family[1:]]
        as_it_is = all(
            u in right and right[u].result.objective.factor == mine.factor for u in users
        )
        if role != "fit" and (role != "gradient" or not as_it_is):
            continue
        # A measure such as mse() that the descent never calls is not its own cost.
        own = [cost for cost in costs if cost.family[0] in piece.family]
        own = own or [c for c in costs if names.is_objective(c.name) and c.owner is piece.owner]
        if role == "gradient" and not users:
            own = own or costs
        theirs = [right[cost].result.objective for cost in own]
        factors = [each.factor for each in theirs]
        is_matched = not mine.factor or not factors or None in factors or mine.factor in factors
        if not is_matched and not (role == "fit" and absorbs_two(mine.factor, factors[0])):
            if factors[0].power <= mine.factor.power:
                yield piece, CostForm(factors[0])
            elif names.is_objective(own[0].name):  # of a sum and a mean, the sum is the slip
                yield own[0], CostForm(mine.factor)
        penalties = [each.ridge for each in theirs if each.ridge]
        if mine.ridge and penalties and mine.ridge not in penalties:
            yield piece, CostForm(None, penalties[0])
        elif mine.ridge and not penalties:
            # Some other cost may weight its penalty otherwise, but is still about the same model.
            others = [right[c].result.objective.ridge for c in costs if c.owner is piece.owner]
            if {each.with_intercept for each in others if each} == {not mine.ridge.with_intercept}:
                other_way = mine.ridge._replace(with_intercept=not mine.ridge.with_intercept)
                yield piece, CostForm(None, other_way)
