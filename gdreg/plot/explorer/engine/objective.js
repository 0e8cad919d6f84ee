// J for one scaling and one penalty, as gdreg/objective/ has it:  J = ½‖Rθ − z‖² + the least cost.
// Python supplies R and z for the standardised features, without a penalty.

function makeObjective(problem, scaled, ridge) {
  const { centre, multiple, intercept } = problem;
  const { R: scaledR, z, kept, spread, penaltyRoots, least } = withPenalty(problem, ridge);

  // The intercept's centre is 0 and its spread is 1.
  function toScaled(theta) {
    const result = theta.map((x, j) => x * spread[j]);
    result[0] += dot(theta, centre);
    return result;
  }
  function fromScaled(theta) {
    const result = theta.map((x, j) => x / spread[j]);
    result[0] -= dot(result, centre);
    return result;
  }
  const unscaled = (row) => row.map((x, j) => x * spread[j] + row[0] * centre[j]);
  const R = scaled ? scaledR : scaledR.map(unscaled);
  const axes = principalAxes(R);
  const [L, mu] = [axes[0].root ** 2, axes.at(-1).root ** 2];
  const unique = R.length === spread.length;
  const errors = (theta) => minus(product(R, theta), z);

  // The size of Rθ − z beside the answer: in standardised coefficients, or else in predictions.
  const measured = (errors) =>
    unique ? backSolve(scaledR, kept, errors) : times(1 / Math.sqrt(multiple), errors);
  const answer = measured(z);
  function gap(errors) {
    const { ySize, ySpread } = problem;
    const off = measured(errors);
    const whole = length(off) / Math.max(length(answer), 1e-6 * ySize);
    if (!intercept || ySpread <= 1e-14 * ySize) return whole;
    const slopes = Math.max(length(answer.slice(1)), 1e-4 * ySpread, 1e-7 * ySize);
    return Math.max(whole, length(off.slice(1)) / slopes);
  }

  // The θ of least cost, in the data's own units. Of many, it is the nearest to this θ.
  function exact(theta) {
    if (unique) return fromScaled(answer);
    const away = errors(theta);
    const distances = axes.map((axis) => dot(axis.left, away) / axis.root);
    return toRaw(
      minus(
        theta,
        combination(
          distances,
          axes.map((axis) => axis.direction),
        ),
      ),
    );
  }

  const toRaw = (theta) => (scaled ? fromScaled(theta) : theta);
  const fromRaw = (theta) => (scaled ? toScaled(theta) : theta);
  const standardised = (x) => x.map((value, j) => (value - centre[j]) / spread[j]);
  return {
    problem,
    scaled,
    R,
    z,
    axes,
    L,
    mu,
    unique,
    least,
    errors,
    gap,
    exact,
    toRaw,
    fromRaw,
    conditionNumber: L / mu,
    excess: (theta) => length(errors(theta)) ** 2 / 2,
    // A batch's gradient is the mean of  a(h − y)x  over its rows, plus  penalty · θ.
    X: scaled ? problem.X?.map(standardised) : problem.X,
    penalty: penaltyRoots.map((root, j) => multiple * (scaled ? root : root * spread[j]) ** 2),
  };
}

// Ridge is least squares with one more row for each slope: see objective/factor.py.
function withPenalty(problem, ridge) {
  const { multiple, steepestPenalty } = problem;
  const p = problem.spread.length;
  if (!ridge) return { ...problem, penaltyRoots: zeros(p) };
  const roots = times(Math.sqrt(ridge), problem.penaltyRoots);
  const spread = problem.spread.map((x, j) => Math.max(x, roots[j] / Math.sqrt(steepestPenalty)));
  const penaltyRoots = roots.map((root, j) => root / spread[j]);
  const triangle = spread.map(() => zeros(p + 1));
  problem.R.forEach((row, i) => {
    const narrowed = row.map((x, j) => (x * problem.spread[j]) / spread[j]);
    triangle[problem.kept[i]] = [...narrowed, problem.z[i]];
  });
  let least = problem.least;
  penaltyRoots.forEach((root, j) => {
    const row = zeros(p + 1).with(j, Math.sqrt(multiple) * root);
    mergeRow(triangle, row);
    least += row[p] ** 2 / 2;
  });
  const kept = indices(p).filter((j) => Math.abs(triangle[j][j]) > 1e-12 * Math.sqrt(multiple));
  const R = kept.map((j) => triangle[j].slice(0, p));
  return { R, z: kept.map((j) => triangle[j][p]), kept, spread, penaltyRoots, least };
}

// The rate below which steps on `size` rows are stable: see objective/noise.py.
function safeRate({ X, L, penalty, problem }, size, momentum) {
  const steepest = largest(X.map((x, i) => problem.a[i] * dot(x, x))) + largest(penalty);
  const [full, left] = [Math.floor(X.length / size), X.length % size];
  const share = left ? (full / size + 1 / left) / (full + 1) : 1 / size;
  return (2 * (1 - momentum)) / ((1 - share) * L + share * steepest);
}

// The mean squared length of one row's gradient at the optimum.
function gradientNoise(objective) {
  const {
    X,
    problem: { a, y },
  } = objective;
  const best = objective.fromRaw(objective.exact(zeros(X[0].length)));
  return mean(X.map((x, i) => dot(x, x) * (a[i] * (dot(x, best) - y[i])) ** 2));
}
