"""The slip in the source and the probes' findings as one account, which says each thing once."""

import re

from gdreg.check.answers import Cause, Hint
from gdreg.check.diagnosis.locate import Slip
from gdreg.check.diagnosis.syntax import Rank

# What a slip and a probe may both speak of. If they do, one of them is enough.
_TOPICS = (
    r"not squared|unsquared|its square belongs",
    r"square root|the standard deviation$",
    r"(not|never) reset",
    r"(not |un)centred|about the mean",
    r"takes the mean off|drops their mean",
    r"sum is taken first|summed first",
    r"wrong axis|no axis",
    r"ddof",
    r"is used where the number of rows|number of rows belongs",
    r"element by element",
    r"only its diagonal|not its diagonal",
    r"changed places|swapped roles|in the wrong order|order should be",
    r"four things|tuple of",
    r"complete without it|adds the ones",
    r"rounds the value|is rounded",
)
_CONVENTION = "That is another convention"


def account(slips: list[Slip], said: list[str]) -> list[str]:
    """The slip leads, and the findings add what it leaves unsaid. But if the edit is only one way
    among several to put things right, a cause that the probes name leads instead."""
    # What is left out can often be made up for earlier, but is usually missed where it is used.
    first, *others = slips[::-1] if slips[0].rank == Rank.ADDITION else slips
    causes = [each for each in said if not isinstance(each, Hint)]
    doubtful = others or any(_repeats(first, each) for each in causes)
    if causes and (first.rank > Rank.LOOSE or (first.rank == Rank.LOOSE and doubtful)):
        places = " or ".join(slip.where for slip in [first, *others[:1]])
        facts = [each.fact if isinstance(each, Hint) else each for each in said]
        return [*facts, f"Look at {places}."]
    lead, added = f"At {first.where}, {first.says}.", []
    for each in said:
        symptom, cause = (each.symptom, each.cause) if isinstance(each, Cause) else ("", each)
        if isinstance(each, Hint):
            added.append(each.fact)
        elif cause.startswith(_CONVENTION) and _repeats(first, cause):  # which says more
            lead = f"At {first.where}, it follows{cause.removeprefix('That is')}"
        else:
            news = [one for one in re.split(r"(?<=\.) ", cause) if not _repeats(first, one)]
            added += news or [symptom]
    if not others:
        return [lead, *(each.replace(f"at {first.where}", "there") for each in added)]
    if first.rank == Rank.ADDITION or _wording(first) == _wording(others[0]):
        return [lead, f"It could also be put right at {others[0].where}.", *added]
    return [lead, f"Or else at {others[0].where}, {others[0].says}.", *added]


def names_a_cause(said: list[str]) -> bool:
    return any(not isinstance(each, Hint) for each in said)


def _wording(slip: Slip) -> str:
    """What is said of the slip, without the student's code."""
    return re.sub(r"`[^`]*`", "", slip.says)


def _repeats(slip: Slip, finding: str) -> bool:
    return any(re.search(topic, _wording(slip)) and re.search(topic, finding) for topic in _TOPICS)
