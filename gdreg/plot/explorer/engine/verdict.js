// The decisions of gdreg/comparison/, in the same order. Each returns the verdict, the name of the
// reason for it, and any figures that the reason quotes. The words are in ui/reasons.js.

const finding = (verdict, why = verdict, figures = {}) => ({ verdict, why, ...figures });

function judge(run) {
  if (run.diverged) return finding("diverged");
  if (run.gap <= AGREEMENT) return finding(run.objective.unique ? "agrees" : "not unique");
  if (run.family === "search") return searchCause(run);
  if (run.family === "adaptive") return adaptiveCause(run);
  return run.setting.batch_size ? stochasticCause(run) : batchCause(run);
}

// measure.py

// The steps that Python's history holds. Of a long stochastic run, it keeps ever fewer.
function recordedSteps({ setting, taken }) {
  const steps = indices(taken + 1);
  if (!setting.batch_size || taken <= 10_000) return steps;
  const stride = (step) => 2 ** Math.max(0, 32 - Math.clz32(step) - 9);
  return steps.filter((step) => step % stride(step) === 0 || step === taken);
}

// J − J* over the part of a run between two shares of its steps.
function stage(run, since, until) {
  const upTo = recordedSteps(run).filter((step) => step <= until * run.taken);
  const steps = upTo.filter((step) => step > since * run.taken || step === upTo.at(-1));
  const excess = steps.map((step) => run.excess[step]);
  const thetas = steps.map((step) => run.thetas[step]);
  const ofMeanTheta = run.objective.excess(
    combination(
      steps.map(() => 1 / steps.length),
      thetas,
    ),
  );
  const average = mean(excess);
  return {
    mean: average,
    highest: largest(excess),
    ofMeanTheta,
    jitters: ofMeanTheta < average / 3,
  };
}

const lastRate = (run) => rateAt(run.setting, Math.max(run.taken - 1, 0));

// batch.py

// As support/display.py rounds a rate.
function roundDown(value, digits = 2) {
  const [mantissa, exponent] = value.toExponential(12).split("e");
  return Number(`${mantissa.slice(0, digits + 1)}e${exponent}`);
}

// For plain descent: near the fastest rate, 2 / (L + μ), but clear of the limit.
const fastRate = ({ L, conditionNumber }) =>
  roundDown((Math.min(0.9, 1 / (1 + 1 / conditionNumber)) * 2) / L);

function isSwinging(run, alpha) {
  const parts = forecast(run.objective, { ...run.setting, alpha }, run.taken);
  const size = (some) => length(some.map((part) => part.swing)) ** 2;
  return run.taken > 0 && size(parts.filter((part) => part.overshoots)) > size(parts) / 2;
}

function batchCause(run) {
  const { objective, setting, taken, predictable } = run;
  const [alpha, limit] = [lastRate(run), rateLimit(objective, setting)];
  const needed = predictable ? stepsNeeded(objective, setting) : Infinity;
  const plain = { ...setting, method: "gd", momentum: 0, alpha: fastRate(objective) };
  const atBest = stepsNeeded(objective, plain);
  const small = alpha < ((2 / objective.L) * (1 - setting.momentum)) / 20;
  const narrow =
    objective.conditionNumber > (small || atBest < 10 * taken ? 1000 : 100) &&
    (atBest > taken || needed <= taken);
  const swings = predictable && isSwinging(run, alpha);
  const found = (verdict, why) => finding(verdict, why, { needed });

  if (!predictable && alpha > limit) return found("alpha too large", "past the limit");
  if (taken && setting.alpha > limit && run.lastCost > run.firstCost) {
    return found("alpha too large", "began past the limit");
  }
  if (swings && narrow) return found("oscillating");
  if (narrow) return found("narrow valley");
  if (!predictable) {
    if (alpha > 0.9 * limit && isSwinging(run, alpha)) return found("oscillating");
    const faded = small && taken && alpha < setting.alpha / 2;
    return faded ? found("alpha too small", "early decay") : found("too few steps");
  }
  if (small && !swings) return found("alpha too small");
  if (alpha > 0.9 * limit && needed > 2 * atBest) return found("oscillating");
  return found("too few steps", swings && setting.momentum ? "still swinging" : "too few steps");
}

function searchCause({ objective, setting, taken }) {
  if (setting.method === "conjugate_gradient" && taken < objective.R.length) {
    return finding("too few steps", "directions left");
  }
  if (objective.conditionNumber > 100) return finding("narrow valley");
  return finding("too few steps", setting.method === "line_search" ? "zigzag" : "too few steps");
}

// stochastic.py

function stochasticCause(run) {
  const { objective, setting, taken } = run;
  if (!taken) return finding("too few steps");
  const { batch_size: size, momentum } = setting;
  const excess = run.excess[taken];
  const [earlier, later] = [stage(run, 0.25, 0.5), stage(run, 0.5, 1)];
  const height = Math.max(later.mean, excess);
  const falling = height < earlier.mean / 4;
  const steps = recordedSteps(run);
  const rates = steps.slice(1).map((step) => rateAt(setting, step - 1));
  const meanRate = dot(rates, minus(steps.slice(1), steps)) / taken;
  const onAllRows = forecast(objective, { ...setting, alpha: meanRate }, taken);
  const stable = meanRate < rateLimit(objective, setting);
  const withoutNoise = stable ? length(onAllRows.map((part) => part.swing)) ** 2 / 2 : 0;

  const unsafe = lastRate(run) > safeRate(objective, size, momentum);
  if (unsafe && height > Math.max(objective.least, 3 * withoutNoise) && !falling) {
    return finding("unstable");
  }
  if (withoutNoise > excess / 3) {
    if (isSwinging(run, meanRate)) return finding("oscillating");
    return finding(objective.conditionNumber > 1000 ? "narrow valley" : "too few steps");
  }
  if (orderMatters(run)) return finding("row order");
  const noise = gradientNoise(objective) / (objective.problem.m % size || size);
  const explicable = ((10 * largest(rates)) / (1 - momentum)) * noise;
  if (excess > explicable && (falling || excess < run.excess[0])) return finding("too few steps");
  return finding(excess > explicable ? "not arrived" : "noise floor");
}

// Whether the rows were not shuffled, and the same run on shuffled rows ends clearly nearer.
function orderMatters({ objective, setting, excess, taken }) {
  if (setting.shuffle) return false;
  const shuffled = makeRun(objective, { ...setting, shuffle: true });
  if (shuffled.taken < taken) return false;
  const last = recordedSteps(shuffled).filter((step) => step >= 0.9 * taken);
  const heights = last.map((step) => shuffled.excess[step]);
  return excess[taken] > 1.5 * Math.max(mean(heights), heights.at(-1));
}

// adaptive.py

// About how many steps each rule remembers a gradient for.
const MEMORY = { adagrad: Infinity, rmsprop: 1 / (1 - 0.99), adam: 1 / (1 - 0.999) };

function adaptiveCause(run) {
  const { objective, setting, taken } = run;
  if (!taken) return finding("too few steps");
  const [first, excess] = [run.excess[0], run.excess[taken]];
  const [earlier, later] = [stage(run, 0.5, 0.75), stage(run, 0.75, 1)];
  const narrow = objective.conditionNumber > 100;
  const tooHigh = Math.max(first, objective.least);
  if (excess > tooHigh && (later.mean > tooHigh / 3 || later.jitters)) {
    return finding("alpha too large");
  }
  if (setting.batch_size && orderMatters(run)) return finding("row order");
  if (setting.batch_size && isNoise(run, earlier, later)) return finding("noise floor");
  if (!setting.batch_size && hovers(run, earlier, later)) return finding("oscillating", "hovering");
  if (later.jitters) return finding("too few steps", "still swinging");
  const hitsWalls = 4 * lastRate(run) * Math.sqrt(objective.L) > Math.sqrt(2 * excess);
  const inValley = narrow && (excess < first / 20 || hitsWalls);
  const slow = !inValley && whyTooSlow(run);
  if (slow) return finding("alpha too small", slow);
  if (narrow) return finding("narrow valley");
  return finding(later.mean < earlier.mean || taken < 40 ? "too few steps" : "not arrived");
}

// From the last θ to the answer.
function wayLeft({ objective, thetas, taken }) {
  return minus(objective.fromRaw(objective.exact(thetas[taken])), thetas[taken]);
}

function hovers(run, earlier, later) {
  const { setting, thetas, taken } = run;
  const [alpha, memory] = [lastRate(run), MEMORY[setting.method]];
  if (taken < 20 || memory === Infinity) return false;
  const lastMove = largest(minus(thetas[taken], thetas[taken - 1]).map(Math.abs));
  const shrinking = later.highest < 0.7 * earlier.highest && lastMove < alpha / 2;
  const hasForgotten = taken > 2 * memory && !setting.half_life;
  if (later.jitters && (hasForgotten || !shrinking)) return true;
  if (largest(wayLeft(run).map(Math.abs)) < 2 * alpha && later.mean > 0.9 * earlier.mean)
    return true;
  return smallest(run.excess) < run.excess[taken] / 100 && later.highest > earlier.highest;
}

function isNoise(run, earlier, later) {
  const { setting, taken } = run;
  if (taken < 40) return false;
  const stages = [later, stage(run, 0.5, 1)];
  if (setting.half_life) {
    stages.push(...[1 / 8, 1 / 4, 1 / 2].map((until) => stage(run, until / 2, until)));
  } else if (later.mean < earlier.mean / 4) return false;
  return stages.some((part) => part.jitters && run.excess[taken] < 10 * part.mean);
}

// The name of the reason, if the rate holds back the coefficient that has furthest to go.
function whyTooSlow(run) {
  const { setting, taken, thetas } = run;
  const [left, alpha] = [wayLeft(run), lastRate(run)];
  const distance = largest(left.map(Math.abs));
  const j = left.findIndex((x) => Math.abs(x) === distance);
  const half = Math.min(
    recordedSteps(run).find((step) => step >= taken / 2),
    taken - 1,
  );
  const speed = ((thetas[taken][j] - thetas[half][j]) * Math.sign(left[j])) / (taken - half);
  if (setting.method === "adagrad" && speed > 0 && speed < alpha / 10 && distance > 3 * alpha) {
    return "shrinking steps";
  }
  const far = distance > alpha * Math.max(taken / 2, 20);
  if (far && (speed > alpha / 10 || distance > 3 * alpha * taken)) return "short steps";
  return alpha < setting.alpha / 2 && distance > alpha * taken ? "early decay" : null;
}
