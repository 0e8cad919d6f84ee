// gdreg/objective/forecast.py: where batch descent by a linear rule will be after k steps.
// Along each principal axis the error is  A(1 − s)ᵏ + B(1 − t)ᵏ.  A complex number is a pair.

const AGREEMENT = 1e-6;

// What a linear rule does at α = 1: the change (a) and the state (b) that a gradient of 1 gives,
// and the change (c) that a state of 1 gives.
function responseOf({ method, momentum }) {
  const rule = RULES[method](momentum);
  const [[a], [b]] = rule([1], undefined, 1);
  const [[c]] = rule([0], [1], 1);
  return { a, b, c };
}

// Batch descent diverges above this rate.
function rateLimit(objective, setting) {
  const { a, b, c } = responseOf(setting);
  const both = 1 + setting.momentum;
  return (2 * both) / (c * b - a * both) / objective.L;
}

const complexTimes = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];
const complexOver = (x, [c, d]) => times(1 / (c * c + d * d), complexTimes(x, [c, -d]));

// (1 − s)ᵏ, also where s is too small for 1 − s to differ from 1.
function remaining([re, im], k) {
  const tiny = Math.hypot(re, im) < 1e-8;
  const size = tiny ? Math.exp(-re * k) : Math.hypot(1 - re, im) ** k;
  const angle = k * Math.atan2(-im, 1 - re);
  return [size * Math.cos(angle), size * Math.sin(angle)];
}

// For each axis: the error after these steps, the height of its swings, and whether it overshoots.
function forecast(objective, setting, steps) {
  const { alpha, momentum } = setting;
  const { a, b, c } = responseOf(setting);
  const first = objective.errors(objective.fromRaw(setting.start));
  return objective.axes.map((axis) => {
    const [start, alphaH] = [dot(axis.left, first), alpha * axis.root ** 2];
    const total = 1 - momentum - a * alphaH;
    const both = -alphaH * (a * (1 - momentum) + c * b);
    const square = total * total - 4 * both;
    const root = square < 0 ? [0, Math.sqrt(-square)] : [Math.sqrt(square), 0];
    const t = times(0.5, plus([total + 1e-9 * total, 0], root));
    const s = complexOver([both, 0], t);
    const share = complexOver(plus(t, [a * alphaH, 0]), minus(t, s));
    const one = complexTimes(share, remaining(s, steps));
    const other = complexTimes(minus([1, 0], share), remaining(t, steps));
    const error = (one[0] + other[0]) * start;
    const swing = momentum ? (Math.hypot(...one) + Math.hypot(...other)) * start : error;
    const [re, im] = Math.hypot(1 - s[0], s[1]) >= Math.hypot(1 - t[0], t[1]) ? s : t;
    return { error, swing, overshoots: re > 1 || Math.abs(im) > 0.5 * Math.abs(re) };
  });
}

// The steps until descent has come to rest at the answer; Infinity if it never does.
function stepsNeeded(objective, setting) {
  const axes = objective.axes.map((axis) => axis.left);
  function agrees(steps) {
    const parts = forecast(objective, setting, steps);
    const gapOf = (name) =>
      objective.gap(
        combination(
          parts.map((part) => part[name]),
          axes,
        ),
      );
    return Math.max(gapOf("error"), gapOf("swing")) <= 0.999 * AGREEMENT;
  }
  if (agrees(0)) return 0;
  if (setting.alpha >= rateLimit(objective, setting)) return Infinity;
  let [few, enough] = [0, 1];
  while (!agrees(enough)) {
    [few, enough] = [enough, 4 * enough];
    if (enough > 1e300) return Infinity;
  }
  while (enough - few > Math.max(1, enough / 2 ** 40)) {
    const middle = Math.floor((few + enough) / 2);
    if (agrees(middle)) enough = middle;
    else few = middle;
  }
  return enough;
}
