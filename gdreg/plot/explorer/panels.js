// The three panels. Python gives every position as a fraction of its panel, from 0 to 1.
// Each function here draws what stands still, and returns a function that draws one step.

const [LEFT, TOP, WIDTH, HEIGHT] = [72, 8, 320, 240];
const LETTER = 8; // about the width of a digit
const STAR = "m0-10 2.4 6.8 7.1.1-5.7 4.3 2.1 6.9-5.9-4.1-5.9 4.1 2.1-6.9-5.7-4.3 7.1-.1z";

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

const near = (fraction) => Math.max(-100, Math.min(100, fraction));
const inside = (fraction) => fraction >= 0 && fraction <= 1;
const pixels = (xs, ys) => xs.map((x, i) => `${near(x) * WIDTH} ${(1 - near(ys[i])) * HEIGHT}`);
const line = (xs, ys) => `M${pixels(xs, ys).join("L")}`;
const dashes = (xs, ys) => pixels(xs, ys).map((point, i) => "ML"[i % 2] + point).join("");
const dots = (xs, ys) => pixels(xs, ys).map((point) => `M${point}h0`).join("");

// Empty a figure and draw its axes. Returns the area inside them, and a way to write in it.
function axes(figure, { title, note, x, y }) {
  figure.innerHTML = "<figcaption></figcaption><svg role='img'></svg>";
  const [caption, svg] = figure.children;
  const rows = x.rows ?? 1; // of ticks along the foot
  const foot = HEIGHT + 22 + 16 * rows;
  svg.setAttribute("viewBox", `0 0 400 ${foot + 14}`);
  caption.textContent = title;
  add(figure, "p", { class: "note" }, note);
  svg.setAttribute("aria-label", `${title}: ${y.label} against ${x.label}`);

  const all = add(svg, "g", { transform: `translate(${LEFT} ${TOP})`, "text-anchor": "middle" });
  const ticks = add(all, "g", { class: "ticks" });
  const free = Array(rows).fill(-LEFT);
  for (const [i, [at, text]] of x.ticks.entries()) {
    const [half, row] = [(text.length * LETTER) / 2, i % rows];
    add(ticks, "path", { class: "tick", d: `M${at * WIDTH} ${HEIGHT}v4` });
    if (at * WIDTH - half < free[row] || at * WIDTH + half > WIDTH + 10) continue;
    add(ticks, "text", { x: at * WIDTH, y: HEIGHT + 18 + 16 * row }, text);
    free[row] = at * WIDTH + half + LETTER;
  }
  for (const [at, text] of y.ticks) {
    const height = (1 - at) * HEIGHT;
    add(ticks, "path", { class: "tick", d: `M0 ${height}h-4` });
    add(ticks, "text", { x: -6, y: height + 5, "text-anchor": "end" }, text);
  }
  const widest = Math.max(...y.ticks.map(([, text]) => text.length)) * LETTER;
  const turned = `translate(${-Math.min(widest + 16, LEFT - 12)} ${HEIGHT / 2}) rotate(-90)`;
  const fitted = (text, room) => ({ "font-size": Math.min(14, (1.8 * room) / text.length) });
  add(all, "text", { x: WIDTH / 2, y: foot, ...fitted(x.label, WIDTH) }, x.label);
  add(all, "text", { transform: turned, ...fitted(y.label, HEIGHT) }, y.label);

  const area = add(all, "svg", { width: WIDTH, height: HEIGHT });
  add(all, "rect", { class: "border", width: WIDTH, height: HEIGHT });
  const status = add(all, "text", { class: "label", x: WIDTH / 2, y: 20 });
  return {
    area,
    draw: (kind, d = "") => add(area, "path", { class: kind, d }),
    say: (text) => (status.textContent = text),
  };
}

// A run as a trail: faint where it has yet to go, and a large dot where it is.
function trail({ draw }, xs, ys) {
  draw("ahead", line(xs, ys));
  const [behind, visited, head] = ["behind", "dots visited", "head"].map((kind) => draw(kind));
  return (frame) => {
    const [pastX, pastY] = [xs, ys].map((values) => values.slice(0, frame + 1));
    behind.setAttribute("d", line(pastX, pastY));
    visited.setAttribute("d", dots(pastX.slice(0, 30), pastY));
    head.setAttribute("d", dots([xs[frame]], [ys[frame]]));
    return inside(xs[frame]) && inside(ys[frame]);
  };
}

// The model on the data: a curve (for a factor, a dash at each level), or else each row at its
// prediction.
function dataPanel(figure, view, run) {
  const panel = axes(figure, view);
  const [xs, ys] = view.rows;
  const rows = panel.draw(view.curve ? "dots" : "dots moving", dots(xs, ys));
  rows.style.strokeWidth = ys.length > 100 ? 4 : 7;
  const curve = view.factor ? dashes : line;
  panel.draw("exact", curve(...view.exact));
  const model = panel.draw("line");
  return (frame) => {
    const predictions = view.basis.map((row) =>
      row.reduce((sum, x, j) => sum + x * run.thetas[j][frame], run.heights[frame]));
    if (view.curve) model.setAttribute("d", curve(view.exact[0], predictions));
    else rows.setAttribute("d", dots(predictions, ys));
    panel.say(predictions.some(inside) ? "" : "the predictions are off the chart");
  };
}

function bowlPanel(figure, view, run) {
  const panel = axes(figure, view);
  for (const contour of view.contours) panel.draw("contour", line(...contour));
  const move = trail(panel, ...run.path);
  panel.draw("star", line(...view.optimum) + STAR);
  return (frame) => panel.say(move(frame) ? "" : "θ is off the chart");
}

function historyPanel(figure, view, run, steps) {
  const panel = axes(figure, view);
  if (view.least) panel.draw("exact", line([0, 1], [view.least, view.least]));
  const move = trail(panel, steps, run.history);
  return (frame) => panel.say(move(frame) ? "" : "J is off the chart");
}
