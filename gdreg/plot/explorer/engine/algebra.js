// The little linear algebra that NumPy does for Python. A matrix is an array of rows.

function dot(a, b) {
  let sum = 0;
  for (let j = 0; j < a.length; j++) sum += a[j] * b[j];
  return sum;
}

const zeros = (count) => Array(count).fill(0);
const indices = (count) => [...Array(count).keys()];
const times = (number, a) => a.map((x) => number * x);
const plus = (a, b) => a.map((x, j) => x + b[j]);
const minus = (a, b) => a.map((x, j) => x - b[j]);
const length = (a) => Math.sqrt(dot(a, a));
const mean = (a) => a.reduce((sum, x) => sum + x, 0) / a.length;
const largest = (a) => a.reduce((most, x) => Math.max(most, x), -Infinity);
const smallest = (a) => a.reduce((least, x) => Math.min(least, x), Infinity);
const product = (matrix, a) => matrix.map((row) => dot(row, a));

// The sum of the rows, each times its weight.
function combination(weights, rows) {
  const sum = zeros(rows[0].length);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    for (let j = 0; j < sum.length; j++) sum[j] += weights[i] * row[j];
  }
  return sum;
}

// Turn two rows through an angle, in place. This changes no sum of squares down a column.
function rotate(a, b, cos, sin) {
  for (let j = 0; j < a.length; j++) {
    const x = a[j];
    a[j] = cos * x + sin * b[j];
    b[j] = cos * b[j] - sin * x;
  }
}

// Merge one more row into an upper triangle, in place. What is left of the row is beyond it.
function mergeRow(triangle, row) {
  triangle.forEach((upper, j) => {
    const size = Math.hypot(upper[j], row[j]);
    if (row[j]) rotate(upper, row, upper[j] / size, row[j] / size);
    row[j] = 0;
  });
}

// The θ with Rθ = right, where row i of R begins at column kept[i]. Other columns get 0.
function backSolve(R, kept, right) {
  const theta = zeros(R[0].length);
  for (let i = R.length - 1; i >= 0; i--) {
    theta[kept[i]] = (right[i] - dot(R[i], theta)) / R[i][kept[i]];
  }
  return theta;
}

// The singular value decomposition of R, steepest axis first. Jacobi's method turns pairs of rows
// until all are at right angles, and keeps its digits when the columns differ greatly in size.
function principalAxes(R) {
  const rows = R.map((row) => [...row]);
  const turns = R.map((_, i) => R.map((_, k) => Number(i === k)));
  for (let sweep = 0, turned = true; turned && sweep < 60; sweep++) {
    turned = false;
    for (let i = 0; i < rows.length; i++) {
      for (let k = 0; k < i; k++) {
        const [a, b] = [rows[k], rows[i]];
        const [aa, bb, ab] = [dot(a, a), dot(b, b), dot(a, b)];
        if (Math.abs(ab) <= 1e-14 * Math.sqrt(aa * bb)) continue;
        const angle = Math.atan((2 * ab) / (aa - bb)) / 2;
        rotate(a, b, Math.cos(angle), Math.sin(angle));
        rotate(turns[k], turns[i], Math.cos(angle), Math.sin(angle));
        turned = true;
      }
    }
  }
  const axes = rows.map((row, i) => {
    const root = length(row);
    return { root, direction: times(1 / (root || 1), row), left: turns[i] };
  });
  return axes.sort((a, b) => b.root - a.root);
}
