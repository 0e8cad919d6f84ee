// The plane in which J is drawn: that of the coefficients if there are two, and otherwise that of
// the flattest and the steepest direction. With one coefficient or direction, it is a line.

function planeOf({ objective, thetas }) {
  const { axes, R, scaled } = objective;
  const best = objective.fromRaw(objective.exact(thetas[0]));
  const whole = names.length <= 2;
  let basis =
    names.length === 1
      ? [[1]]
      : [
          [1, 0],
          [0, 1],
        ];
  let labels = names.map((name) => `${scaled ? "scaled " : ""}θ for ${name}`);
  if (!whole) {
    // Each points so that θ = 0 is at the lower left.
    const chosen = axes.length > 1 ? [axes.at(-1), axes[0]] : axes;
    basis = chosen.map(({ direction }) => times(dot(direction, best) < 0 ? -1 : 1, direction));
    labels = ["flattest direction", "steepest direction"].slice(-basis.length);
  }
  const project = (theta) => product(basis, theta);
  const optimum = project(best);
  const slopes = basis.map((direction) => product(R, direction)); // Rθ − z for a unit along each
  const excess = (point) => length(combination(minus(point, optimum), slopes)) ** 2 / 2;
  return { whole, basis, labels, project, optimum, slopes, excess, least: objective.least };
}

// Half the width and half the height of a frame about the optimum. It holds θ = 0 and these points,
// and as much on the far side, where a step that overshoots lands.
function reachOf(plane, points, shape) {
  const { optimum, slopes } = plane;
  const rise = Math.sqrt(2 * plane.excess(times(0, optimum)) || 2 * plane.least) || 1;
  const furthest = largest(optimum.map(Math.abs)) || Infinity;
  let reach = optimum.map((x, j) => {
    const room = Math.min((0.35 * rise) / length(slopes[j]), furthest);
    return 1.25 * Math.max(Math.abs(x), room < Infinity ? room : 1);
  });
  const equal = reach.length === 2 && largest(reach) <= 3 * smallest(reach);
  if (equal) reach = times(Math.max(reach[0], reach[1] / shape), [1, shape]);
  const beyond = points.flatMap((point) =>
    point.map((x, j) => Math.abs(x - optimum[j]) / reach[j]),
  );
  return { equal, reach: times(largest(beyond) > 1.001 ? 1.1 * largest(beyond) : 1, reach) };
}

// Contours of J, at heights in geometric steps. J is quadratic, so each is an ellipse.
function contoursOf({ optimum, slopes, excess }, reach) {
  const inFrame = slopes[0].map((_, i) => [slopes[0][i] * reach[0], slopes[1][i] * reach[1]]);
  const triangle = [
    [0, 0],
    [0, 0],
  ];
  for (const row of inFrame) mergeRow(triangle, row);
  const [steep, flat] = principalAxes(triangle);
  const [a, b] = steep.direction;
  const corners = [1, -1].map((side) => plus(optimum, [reach[0], side * reach[1]]));
  const highest = 0.9 * Math.sqrt(2 * largest(corners.map(excess)));
  const lowest = Math.max(0.1 * flat.root, 0.015 * steep.root);
  if (!steep.root) return [];
  return indices(9).map((level) => {
    const radius = lowest * (highest / lowest) ** (level / 8);
    const half = indices(61).map((i) => {
      const along = -Math.min(2, radius / flat.root) * Math.cos((Math.PI * i) / 60);
      const across = Math.sqrt(Math.max(radius ** 2 - (along * flat.root) ** 2, 0)) / steep.root;
      return [(across * a - along * b) * reach[0], (across * b + along * a) * reach[1]];
    });
    return [...half.map((p) => plus(optimum, p)), ...half.map((p) => minus(optimum, p))];
  });
}
