"""What is found out about a wrong function, as records, and the message that is made of them."""

from collections.abc import Sequence
from typing import NamedTuple

from gdreg.check.diagnosis.source import Source
from gdreg.check.diagnosis.syntax import Edit, Rank


class Finding(NamedTuple):
    """Something learned from running the function. Each text is whole sentences, or empty."""

    symptom: str = ""  # what was seen
    cause: str = ""  # what explains it on every problem tried
    guess: str = ""  # where to look, for want of anything better
    convention: str = ""  # how the function's convention differs from the one asked for
    label: str = ""  # the kind of mistake, in a few words and without the student's names
    line: int | None = None


class Slip(NamedTuple):
    """A place in the source where one small edit makes the function right."""

    where: str
    says: str  # what the code does there now
    label: str
    edit: Edit
    source: Source  # of the function that holds it

    @property
    def line(self) -> int:
        return int(self.edit.node.lineno)


class Account(NamedTuple):
    message: str
    line: int | None
    label: str


def convention(theirs: str, ours: str, symptom: str = "") -> Finding:
    text = f"That is another convention, in which {theirs}. In this assignment {ours}."
    return Finding(symptom, convention=text, label="another convention")


def is_explained(findings: Sequence[Finding]) -> bool:
    return any(each.cause or each.convention for each in findings)


def account(slips: Sequence[Slip], findings: Sequence[Finding]) -> Account:
    """The slip leads, and the findings add its symptoms. But if the edit is only one way among
    several to put things right, a cause that the findings name leads instead."""
    if not slips:
        said = [text for f in findings for text in (f.symptom, f.cause, f.convention, f.guess)]
        line = next((each.line for each in findings if each.line), None)
        return Account(_joined(said), line, _label(findings))
    first, *others = slips
    rank = first.edit.rank
    if is_explained(findings) and (rank > Rank.LOOSE or (rank == Rank.LOOSE and others)):
        said = [text for f in findings for text in (f.symptom, f.cause, f.convention)]
        places = " or ".join(slip.where for slip in slips[:2])
        return Account(_joined([*said, f"Look at {places}."]), first.line, _label(findings))
    said = [f"At {first.where}, {first.says}."]
    if others and (rank == Rank.ADDITION or first.label == others[0].label):
        said.append(f"It could also be put right at {others[0].where}.")
    elif others:
        said.append(f"Or else at {others[0].where}, {others[0].says}.")
    for each in findings:
        said += [each.symptom.replace(f"at {first.where}", "there"), each.convention]
    return Account(_joined(said), first.line, first.label)


def _joined(sentences: Sequence[str]) -> str:
    return " ".join(filter(None, sentences))


def _label(findings: Sequence[Finding]) -> str:
    labels = (each.label or each.cause.partition(". ")[0].rstrip(".") for each in findings)
    return next(filter(None, labels), "")
