"""What people call things. A name only suggests a meaning or a role; trial calls decide."""

import re
from functools import cache

# Each meaning, with the names that usually have it, and after the bar those that sometimes do.
_VOCABULARY = {
    "X": "x xs xb xx features feature inputs input design predictors predictor regressors "
    "independent xvals xdata xmat xarr datax | data matrix mat a row rows samples sample examples "
    "example values phi z dataset instance arr array column col df frame observations vector tx "
    "table records batch weight",
    "X2": "x2 |",
    "y": "y ys yy target targets label labels output outputs actual actuals truth true observed "
    "response dependent outcome outcomes ytrue yvals ydata ymat yarr datay real expected answers "
    "price prices | t b values z weight",
    "table": "points pts table dataset pairs records df dataframe frame | data rows row samples "
    "examples train training batch observations point",
    "theta": "theta thetas params parameters coefs coefficients coeffs betas weights beta w ws "
    "coef coeff param model | b weight wb p t th line vector guess h w0 theta0 beta0 x0",
    "w": "slope slopes theta1 beta1 b1 w1 t1 th1 a1 c1 weight | w w0 weights m a k coef coefs "
    "coefficients coeff coeffs coefficient theta beta b ws gradient a0 b0",
    "w2": "theta2 w2 b2 t2 a2 | beta2",
    "b": "intercept icpt icept bias offset theta0 beta0 b0 w0 t0 th0 a0 c0 const constant "
    "| b c a d alpha q n",
    "predicted": "predicted predictions prediction pred preds ypred yhat hat guess guesses fitted "
    "estimate estimates estimated predict hypothesis hx forecast yp | h output outputs f a out "
    "model",
    "errors": "errors residuals residual err errs resid diff diffs | error e r delta loss",
    "r2": "r2 rsq rsquared |",
    "rate": "lr rate learningrate eta alpha stepsize lrate learnrate eta0 lr0 alpha0 learning | l "
    "step a gamma mu r epsilon eps lam",
    "steps": "steps iterations iters epochs iter niter maxiter nepochs numiters itr its it passes "
    "rounds repeats iteration epoch loops cycles sweeps times updates turns | n t k num count",
    "rows": "nsamples numsamples nrows numrows nexamples numexamples npoints nobs | m n size count",
    "columns": "nfeatures numfeatures ncols ncolumns dim dims inputdim infeatures "
    "inputsize indim nin ninputs numinputs nparams numparams nweights numweights nvars nx "
    "npredictors | n d p k",
    "tolerance": "tol tolerance threshold precision eps epsilon ep convergence stop | delta",
    "penalty": "lam lambda lmbda lamda lmbd lamb lambd lmb reg regularization regularisation l2 "
    "ridge penalty strength shrinkage weightdecay wd | alpha l c k decay",
    "batch": "batchsize batch bs minibatch minibatchsize | size",
    "momentum": "momentum | beta gamma mu rho beta1 beta2",
    "decay": "decay decayrate |",
    "degree": "degree deg polydegree |",
    "index": "j idx index featureindex | k",
    "seed": "seed randomstate |",
    "generator": "rng generator |",
    "flag": "verbose debug plot show log print display quiet |",
    "centre": "mean means mu avg average centre center min mins minimum lo low | m",
    "spread": "std stds sigma sd stdev deviation scale spread range ranges | s",
    "top": "max maxs maximum hi high |",
}
_CERTAIN, _POSSIBLE = 0, 1
_FILLER = re.compile(
    "init|initial|in|start|starting|current|curr|cur|now|new|old|prev|next|final|best|train|"
    "training|test|val|num|n|no|of|number|max|total|the|my|d|dj|dl|grad|gradient|deriv|derivative|"
    "partial|temp|tmp|list|vec|vector|array|arr|matrix|mat|values|value|data|self|opt|hat"
)
_OBJECTIVE = r"cost|loss|objective|criterion|^j\b|\b(custo|cout|perte|perdida|verlust|koszt)\b"
_ADJUSTED = r"\badj(ust|usted)?\b.*\br ?(2|sq)|\br ?(2|sq).*\b(adj|bar\b)|^adj(usted)?$"
_ROLES = {
    "score": r"r2|r ?squared?|rsq|determination|\bscore|\brmse?\b|root (mean|mse)|\bmae\b"
    rf"|mean abs|{_ADJUSTED}",
    "scale": r"normali[sz]|standardi[sz]|scal(e|ing)|z ?score|min ?max",
    "fit": r"descen|\bdesc\b|\bs?gd\b|\b[mb]+gd\b|\bfit|train|\bstep|update|normal ?eq|closed"
    r"|\bols\b|least ?sq|lstsq|regres|lin ?reg|optimi[sz]|learn\b|solve|minimi[sz]|\bepoch|\blms\b"
    r"|coef|estimate (param|line)|best line",
    "gradient": r"grad|deriv|partial|\bd ?j\b|^d \w",
    "cost": rf"{_OBJECTIVE}|\b(mse|sse|ssr|rss)\b|squared? err|mean sq|error\b",
    "predict": r"predict|hypothes|^[hf]\b|forward|^model$|model output|y ?hat|^line$",
}
_NOT_CALCULATION = re.compile(
    r"plot|draw|show|print|visuali|display|animat|^(load|read|make|generate|main|demo|test|check)\b"
    r"|split|report|compare|sweep|experiment|cross val|search|tune|\bdata$"
    r"|\b(un|de)(scal|normali|standardi)|inverse (scal|normali|standardi)"
    r"|percent|mape|standard err|std err|relative|median|numeric|interval"
    r"|likelihood|variance|fold|(cost|loss) (curve|surface|grid|per)|^neg"
)
R2, RMSE, MAE = "R-squared", "the root mean squared error", "the mean absolute error"
MSE, ANY_COST = "the mean squared error", "a squared-error cost"
ADJUSTED_R2 = "adjusted R-squared"
_MEASURES = {
    R2: r"\br ?2|\br ?sq|determination",
    RMSE: r"\brmse?\b|root (mean|mse)",
    MAE: r"\bmae\b|mean abs",
    MSE: r"\bmse\b|mean squared?",
    ANY_COST: r"cost|loss|\bj\b|\bsse\b|\brss\b",
}
_DERIVED_MEASURES = (
    r"diff|gap|ratio|change|improve|base|adj|relative|percent|norm|log|reg|penal|total|sum|"
    r"leave|\bloo|press|\bneg"
)
_OTHER_MEASURES = re.compile(
    r"(abs|norm|log\w*)\(|val\b|val_|valid|test|mae|grad(?!es?\b)|best|prev|old|last|diff\b.*cost"
)
_OTHER_MODELS = re.compile(
    r"logistic|sigmoid|softmax|huber|hinge|entropy|quantile (loss|reg)|rbf|kernel (ri|re|ma)"
)
_RECORD_WORDS = re.compile(
    "current|cur|curr|new|gdreg|printed|train|training|epoch|per|all|hist|history|log|list|curve|trace|"
    "values|vals|track|record|past"
)
_PLAIN_WORDS = re.compile(  # in the name of a function that has one of the usual roles
    rf"({_OBJECTIVE}|errors?|mse|sse|ssr|rss|mean|half|sum|squared?s?|sq|root|rmse?|mae|abs(olute)?|"
    r"r|rsq(uared?)?|score|determination|predict(ions?)?|hypothesis|h|f|forward|y|hat|line|row|"
    r"grad(ients?)?|deriv(atives?)?|partial|d[jwbm]?|desc(ent|end)?|s?gd|[mb]+gd|lms|fit|step|"
    r"train(ing)?|update|epoch|learn|optimi[sz]e|minimi[sz]e|normal|eqn?|equations?|closed|form|"
    r"ols|least|solve|coef(ficient|f)?s?|param(eter)?s?|thetas?|weights?|bias|slope|intercept|[wbm]|"
    r"normali[sz](e|ation)|standardi[sz](e|ation)|scal(e|ing)|z|zscore|minmax|features?|"
    r"compute|calc(ulate)?|cal|get|eval(uate)?|estimate|find|do|run|my|the|and|of|total|current|best|"
    r"func(tion)?|fun|fn|linear|lin|regression|reg|model|simple|multi(ple|variate)?|univariate|"
    r"vectori[sz]ed|loop|value|one|single|batch|mini|stochastic|ridge|l|regulari[sz]ed|v)\d*"
)
TRAINING, HELD_OUT = "training", "held-out"
_ROWS = {TRAINING: "(tr|train|training)", HELD_OUT: "(te|test|val|valid|validation|held out)"}
_COST = re.compile(r"cost|loss|err|mse|sse|rss|objective|^js?\b|curve")


@cache
def words(name: str) -> tuple[str, ...]:
    """
    >>> words("computeCost_2"), words("X_train")
    (('compute', 'cost2'), ('x', 'train'))
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", name)
    spelled = spaced.replace("θ", "theta").replace("α", "alpha").replace("β", "beta")
    return tuple(re.findall(r"[a-z]+\d*", re.sub(r"_(?=\d)", "", spelled.lower())))


@cache
def _listed(word: str) -> dict[str, int]:
    found = {}
    for meaning, names in _VOCABULARY.items():
        usual, _, sometimes = names.partition("|")
        if word in usual.split() or word in sometimes.split():
            found[meaning] = _CERTAIN if word in usual.split() else _POSSIBLE
    return found


@cache
def meanings(name: str) -> dict[str, int]:
    """What a variable may hold, each with a doubt that is 0 for the usual meaning of the name.

    >>> meanings("y_pred"), meanings("initial_m")["w"], meanings("dj_db")["b"]
    ({'predicted': 0}, 1, 1)
    >>> meanings("points_y")
    {'y': 0}
    """
    parts = words(name.rpartition(".")[2])
    kept = [part for part in parts if not _FILLER.fullmatch(part)] or parts
    if found := _listed("".join(parts)) or _listed("".join(kept)):
        return found
    if len(kept) == 1:  # such as dw, X1 or thetas
        without_d = re.sub(r"^d(?=theta|[wbmc]\d?$)", "", kept[0])
        return _listed(without_d) or _listed(kept[0].rstrip("0123456789"))
    each = [_listed(part) for part in kept] or [{}]
    for telling in ("predicted", "centre", "spread", "flag", "decay", "tolerance", "penalty"):
        if any(found.get(telling) == _CERTAIN for found in each):
            return {telling: _CERTAIN}
    if "table" in each[0] and kept[-1] in ("x", "y"):  # such as `points_x`
        return each[-1]
    found = next(filter(None, each), {})
    if found is not each[0]:  # such as `flow_model`, which is as likely to be its output
        return {k: _POSSIBLE if k in ("theta", "table") else v for k, v in found.items()}
    return found


def surely(name: str, *wanted: str) -> bool:
    return any(meanings(name).get(meaning) == _CERTAIN for meaning in wanted)


def role(name: str) -> str:
    """The role that a function's name suggests, "none" if it suggests other work, or nothing.

    >>> role("computeCost"), role("gradient_descent"), role("plot_cost"), role("spam")
    ('cost', 'fit', 'none', '')
    """
    spaced = " ".join(words(name))
    if _NOT_CALCULATION.search(spaced):
        return "none"
    found = [each for each, pattern in _ROLES.items() if re.search(pattern, spaced)]
    if "fit" in found and re.search(r"(cost|loss|error|predict\w*|gradients?)$", spaced):
        found.remove("fit")  # such as regression_cost
    return found[0] if found else ""


def is_qualified(name: str) -> bool:
    """Whether a function's name has a word of its own, which may give it quite another job.

    >>> is_qualified("compute_total_error"), is_qualified("max_error"), is_qualified("step_decay")
    (False, True, True)
    """
    parts = words(name.rpartition(".")[2])
    if measure(name) == ADJUSTED_R2:
        parts = tuple(part for part in parts if not part.startswith("adj"))
    return not all(map(_PLAIN_WORDS.fullmatch, parts))


def is_features_or_targets(name: str) -> bool:
    """Whether the name leaves no doubt which. A price is mostly predicted, but not always."""
    return surely(name, "X", "y") and not {"price", "prices"} & set(words(name))


def is_intercept(name: str) -> bool:
    return surely(name, "b") or words(name.rpartition(".")[2]) in (("b",), ("c",))


def measure(label: str) -> str:
    """The measure of fit that a name or a printed label stands for, if it plainly does.

    >>> measure("test_R^2"), measure("r2_gap")
    ('R-squared', '')
    """
    spaced = _spaced(label)
    if re.search(_ADJUSTED, spaced):
        return ADJUSTED_R2
    if re.search(_DERIVED_MEASURES, spaced):
        return ""
    return next((kind for kind, pattern in _MEASURES.items() if re.search(pattern, spaced)), "")


def rows_of(label: str) -> str:
    """Which rows the name of some targets or of a measure plainly stands for, if either.

    >>> rows_of("Test MSE"), rows_of("y_train"), rows_of("cost_val"), rows_of("MSE after training")
    ('held-out', 'training', '', '')
    """
    spaced, thing = _spaced(label), r"(y|r2|r squared|r?mse|mae|loss|cost|error)"
    found = [
        rows
        for rows, word in _ROWS.items()
        if re.search(rf"\b{word} (set |data )?{thing}\b|\b{thing} (on )?(the )?{word}\b", spaced)
    ]
    is_a_value = re.search(r"(?<!\by) val$", spaced)
    return found[0] if len(found) == 1 and not is_a_value else ""


def _spaced(label: str) -> str:
    return " ".join(words(re.sub(r"[Rr] ?(\^|\*\*)? ?[2²]", "r2", label)))


def is_another_model(identifiers: str) -> bool:
    return bool(_OTHER_MODELS.search(identifiers))


def is_baseline(name: str) -> bool:
    """Whether it is named as a model to beat, which ignores the features."""
    return bool(re.search(r"baseline|dummy|\bnull\b|mean (only|model|pred)", " ".join(words(name))))


def is_objective(name: str) -> bool:
    """Whether a function is named as the thing to minimise, and not as a measure to report."""
    return bool(re.search(_OBJECTIVE, " ".join(words(name.rpartition(".")[2]))))


def is_other_measure(statement: str) -> bool:
    """Whether it may work out something other than the squared error on the training rows."""
    return bool(_OTHER_MEASURES.search(statement))


def is_derivative(name: str) -> bool:
    return bool(re.search(r"grad|deriv|^d[_A-Z]|^d(theta|[wbmc]\d?$|j)", name))


def is_plainly_cost(name: str) -> bool:
    """Whether a variable is named as a cost or a record of costs, and as nothing made from one.

    >>> is_plainly_cost("J_history"), is_plainly_cost("cost_change"), is_plainly_cost("errors")
    (True, False, False)
    """
    kept = [word for word in words(name) if not _RECORD_WORDS.fullmatch(word)]
    return (
        len(kept) == 1
        and name != "j"
        and bool(re.fullmatch(r"(cost|loss|r?mse|sse|rss|j)(s|es)?", kept[0]))
    )


def is_cost(name: str) -> bool:
    return bool(_COST.search(" ".join(words(name))))
