// gdreg/descent/loop.py, with the schedule, and the test for a run that diverged.

// The rate at a 0-based step: schedules.Decay, if the setting has a half-life.
function rateAt({ alpha, half_life, hold, last }, step) {
  if (!half_life) return alpha;
  return Math.max(alpha * 0.5 ** (Math.max(step - hold, 0) / half_life), last);
}

// ∇J as a function of θ, from the few rows of R. As in descent/stepping.py, an adaptive rule gets a
// tiny extra row, so that its gradient is never exactly zero. On real rows it never is.
function batchGradient({ R, z }, { method }) {
  const [X, y] = [[...R], [...z]];
  if (FAMILIES[method] === "adaptive") {
    X.push(R[0].map((_, j) => 2e-17 * length(R.map((row) => row[j]))));
    y.push(length(z));
  }
  return (theta) => combination(minus(product(X, theta), y), X);
}

// The gradient of a step's own rows, as a function of θ and the step.
function miniBatchGradient({ X, penalty, problem }, { batch_size: size, shuffle }) {
  const { a, y, m, orderOf } = problem;
  const [perEpoch, inOrder] = [Math.ceil(m / size), indices(m)];
  return (theta, step) => {
    const order = shuffle ? orderOf(Math.floor(step / perEpoch)) : inOrder;
    const first = (step % perEpoch) * size;
    const end = Math.min(first + size, m);
    const g = theta.map((x, j) => penalty[j] * x);
    for (let k = first; k < end; k++) {
      const [i, x] = [order[k], X[order[k]]];
      const error = (a[i] * (dot(x, theta) - y[i])) / (end - first);
      for (let j = 0; j < g.length; j++) g[j] += error * x[j];
    }
    return g;
  };
}

// Yields θ and J − J* at the start and after each step. It ends early if θ nears overflow.
function* descend(objective, setting) {
  const rule = RULES[setting.method](setting.momentum, objective.R);
  const gradient = setting.batch_size
    ? miniBatchGradient(objective, setting)
    : batchGradient(objective, setting);
  let theta = objective.fromRaw(setting.start);
  let change, state;
  for (let step = 0; ; step++) {
    const errors = objective.errors(theta);
    const inRange = errors.every((error) => Math.abs(error) < objective.problem.largestError);
    if (step > 0 && !inRange) return;
    yield [theta, dot(errors, errors) / 2];
    if (step === setting.steps) return;
    [change, state] = rule(gradient(theta, step), state, rateAt(setting, step));
    theta = plus(theta, change);
  }
}

// The record of a run. Its θ are in the objective's coordinates.
function makeRun(objective, setting) {
  const [thetas, excess] = [[], []];
  for (const [theta, height] of descend(objective, setting)) {
    thetas.push(theta);
    excess.push(height);
  }
  const taken = thetas.length - 1;
  const family = FAMILIES[setting.method];
  const predictable = family === "linear" && !setting.batch_size && !setting.half_life;
  const [firstCost, lastCost] = [excess[0] + objective.least, excess[taken] + objective.least];
  const negligible = 1e-20 * objective.problem.multiple * objective.problem.ySize ** 2;
  const climbed = !predictable && lastCost > 100 * Math.max(firstCost, negligible);
  const pastLimit = predictable && setting.alpha > rateLimit(objective, setting) * (1 + 1e-12);
  return {
    objective,
    setting,
    thetas,
    excess,
    taken,
    family,
    predictable,
    firstCost,
    lastCost,
    pastLimit,
    diverged: taken < setting.steps || climbed || pastLimit,
    gap: objective.gap(objective.errors(thetas[taken])),
  };
}
