"""The verdicts on what a script goes on to do with coefficients that are right."""

from collections.abc import Iterator

from gdreg.check.diagnosis.findings import Finding
from gdreg.check.judge import Verdict, failed
from gdreg.check.scripts.fitted import Fit, aftermath
from gdreg.check.scripts.measures import measures
from gdreg.check.scripts.predictions import exchanged, wrong_predictions
from gdreg.check.scripts.running import Script, title


def audit(script: Script, fit: Fit) -> Iterator[tuple[str, Verdict]]:
    """Each with the name of its statement, up to the first that fails."""
    if fit.has_intercept and (finding := exchanged(fit)):
        yield title("call", fit.step.node), failed([], [finding])
        return
    after = aftermath(script, fit)
    if after is None:
        return
    for value, finding in wrong_predictions(script, after):
        yield title("prediction", value.node), failed([], [finding])
        return
    for value, kind, is_right, slips, finding in measures(script, after):
        name = title("score", value.node)
        if finding or slips:
            yield name, failed(slips, [finding or Finding(f"What it gives is not {kind}.")])
            return
        if is_right and not hasattr(value.node, "label"):
            yield name, Verdict("passed", reading=f"{name}: {kind}")
