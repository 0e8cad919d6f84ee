// gdreg/descent/rules.py, at its default settings. A rule is  (g, state, alpha) => [change, state].

const RULES = {
  gd:
    (beta) =>
    (g, v = zeros(g.length), alpha) => {
      v = plus(times(beta, v), g);
      return [times(-alpha, v), v];
    },

  nesterov:
    (beta) =>
    (g, v = zeros(g.length), alpha) => {
      v = plus(times(beta, v), g);
      return [times(-alpha, plus(g, times(beta, v))), v];
    },

  adagrad:
    () =>
    (g, s = zeros(g.length), alpha) => {
      s = s.map((old, j) => old + g[j] ** 2);
      return [dividedByRoot(times(-alpha, g), s, 1e-10), s];
    },

  rmsprop:
    () =>
    (g, s = zeros(g.length), alpha) => {
      s = runningMean(0.99, s, squares(g));
      return [dividedByRoot(times(-alpha, g), s, 1e-8), s];
    },

  adam:
    () =>
    (g, [v, s, t] = [zeros(g.length), zeros(g.length), 0], alpha) => {
      t = t + 1;
      v = runningMean(0.9, v, g);
      s = runningMean(0.999, s, squares(g));
      const [vHat, sHat] = [times(1 / (1 - 0.9 ** t), v), times(1 / (1 - 0.999 ** t), s)];
      return [dividedByRoot(times(-alpha, vHat), sHat, 1e-8), [v, s, t]];
    },

  line_search: (_, R) => (g) => [toLowestPoint(times(-1, g), g, R)],

  conjugate_gradient: (_, R) => (g, state) => {
    let d = times(-1, g);
    if (state) {
      const [oldD, oldG] = state;
      const beta = dot(g, minus(g, oldG)) / dot(oldG, oldG);
      if (beta > 0) d = plus(d, times(beta, oldD));
    }
    return [toLowestPoint(d, g, R), [d, g]];
  },
};

const FAMILIES = {
  gd: "linear",
  nesterov: "linear",
  adagrad: "adaptive",
  rmsprop: "adaptive",
  adam: "adaptive",
  line_search: "search",
  conjugate_gradient: "search",
};

const squares = (g) => g.map((x) => x * x);
const runningMean = (beta, old, values) => old.map((x, j) => beta * x + (1 - beta) * values[j]);
const dividedByRoot = (a, s, eps) => a.map((x, j) => x / (Math.sqrt(s[j]) + eps));

function toLowestPoint(d, g, R) {
  const moved = product(R, d);
  const curvature = dot(moved, moved);
  return times(curvature ? -dot(g, d) / curvature : 0, d);
}
