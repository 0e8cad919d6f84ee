// What the three panels share: axes, a run's trail, and dragging. Positions are in pixels.

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

const pair = ([x, y]) => `${Math.round(10 * x) / 10} ${Math.round(10 * y) / 10}`;
// Far points are not drawn where they are, so a stroke between two of them would mislead.
const line = (points) =>
  points
    .map((point, i) => (i && !(point.far && points[i - 1].far) ? "L" : "M") + pair(point))
    .join("");
const dashes = (points) => points.map((point, i) => "ML"[i % 2] + pair(point)).join("");
const dots = (points) => points.map((point) => `M${pair(point)}h.01`).join("");

// An axis runs from `low` to `high`. ticks(room, em) gives its label, and [value, text] pairs.
function numberAxis(label, low, high) {
  return { low, high, ticks: (room, em) => roundTicks(label, low, high, room / em / 3.5) };
}

function axisAround(label, values) {
  const [low, high] = [smallest(values), largest(values)];
  const flat = Math.abs(high) / 2 || 1;
  const margin = high > low ? Math.max(0.06 * (high - low), 1e-13 * Math.abs(high)) : flat;
  return numberAxis(label, low - margin, high + margin);
}

// What long ticks have in common goes into the label.
function roundTicks(label, low, high, most) {
  const least = (high - low) / Math.max(most, 2.5);
  const [gap] = roundNumbers(least, 10 * least);
  const first = Math.ceil(low / gap);
  const values = indices(Math.floor(high / gap) - first + 1).map((i) => (first + i) * gap);
  let [shown, suffix] = [values, ""];
  if (Math.abs(first) > 2000) {
    shown = values.map((_, i) => i * gap);
    suffix = ` ${first > 0 ? "−" : "+"} ${written(Math.abs(values[0]), 14)}`;
  }
  if (gap < 1e-3 || gap >= 1e4) {
    const power = Math.floor(Math.log10(1.01 * gap));
    shown = shown.map((value) => value / 10 ** power);
    suffix += ` (units of 1e${power})`;
  }
  return { label, suffix, ticks: values.map((value, i) => [value, written(shown[i], 8)]) };
}

const ruler = document.createElement("canvas").getContext("2d");
const textWidth = (text) => ruler.measureText(text).width;

// Cut in the middle, until it fits.
function fitted(text, room) {
  const letters = [...text];
  for (let half = letters.length >> 1; half > 1 && textWidth(text) > room; half--) {
    text = [...letters.slice(0, half), "…", ...letters.slice(1 - half)].join("");
  }
  return text;
}

// The middle of each text along the foot of a chart, or null where there is no room for it. At the
// right edge a text moves inwards a little.
function textPlaces(places, texts, rows, width, em) {
  const free = Array(rows).fill(-4 * em);
  return places.map((place, i) => {
    const half = textWidth(texts[i]) / 2;
    const middle = Math.min(place, width + 6 - half);
    if (middle - half < free[i % rows] || place - middle > half / 2) return null;
    free[i % rows] = middle + half + em / 2;
    return middle;
  });
}

// Empty a figure, and draw its axes. `axesFor(shape)` gives them for a box `shape` times as tall
// as it is wide.
function makeChart(figure, title, axesFor) {
  const svg = figure.querySelector("svg");
  const { fontSize, fontFamily } = getComputedStyle(svg);
  const em = parseFloat(fontSize);
  ruler.font = `${fontSize} ${fontFamily}`;
  const [left, top, outer] = [4.7 * em, 4, svg.getBoundingClientRect()];
  const width = Math.max(outer.width - left - 6, 40);
  const rows = axesFor(1)[0].ticks(width, em).rows ?? 1; // of ticks along the foot
  const height = Math.max(outer.height - top - (1.7 + 1.1 * rows) * em, 40);
  const [x, y] = axesFor(height / width);
  const [across, up] = [x.ticks(width, em), y.ticks(height, em * 0.7)];

  // A far point is drawn nearer, in the same direction.
  function at(u, v) {
    const [right, above] = [(u - x.low) / (x.high - x.low), (v - y.low) / (y.high - y.low)];
    const [dx, dy] = [right, above].map((share) => Math.max(-1e300, Math.min(share - 0.5, 1e300)));
    const nearer = Math.max(Math.abs(dx) / 20, Math.abs(dy) / 20, 1);
    const point = [(0.5 + dx / nearer) * width, (0.5 - dy / nearer) * height];
    return Object.assign(point, { far: nearer > 1 });
  }

  svg.replaceChildren();
  figure.querySelector("figcaption").textContent = title;
  svg.setAttribute("aria-label", `${title}: ${up.label} against ${across.label}`);
  const all = add(svg, "g", { transform: `translate(${left} ${top})`, "text-anchor": "middle" });
  const ticks = add(all, "g", { class: "ticks" });
  const places = across.ticks.map(([value]) => at(value, y.low)[0]);
  const texts = across.ticks.map(([, text]) => text);
  textPlaces(places, texts, rows, width, em).forEach((middle, i) => {
    if (middle === null) return;
    add(ticks, "path", { class: "tick", d: `M${places[i]} ${height}v4` });
    add(ticks, "text", { x: middle, y: height + (1.25 + 1.1 * (i % rows)) * em }, texts[i]);
  });
  for (const [value, text] of up.ticks) {
    const [, place] = at(x.low, value);
    add(ticks, "path", { class: "tick", d: `M0 ${place}h-4` });
    add(ticks, "text", { x: -6, y: Math.max(place + em / 3, em / 2), "text-anchor": "end" }, text);
  }
  const named = ({ label, suffix = "" }, room) => fitted(label, room - textWidth(suffix)) + suffix;
  const widest = largest([0, ...up.ticks.map(([, text]) => textWidth(text))]);
  const turned = `translate(${-Math.min(widest + em, left - em)} ${height / 2 + em}) rotate(-90)`;
  add(all, "text", { x: width / 2, y: height + (1.35 + 1.1 * rows) * em }, named(across, width));
  add(all, "text", { transform: turned }, named(up, height + 2 * em));
  const area = add(all, "svg", { width, height });
  add(all, "rect", { class: "border", width, height });
  const status = add(all, "text", { class: "status", x: width / 2, y: 1.3 * em });

  return {
    x,
    y,
    at,
    svg,
    holds: ([right, down]) => right >= 0 && right <= width && down >= 0 && down <= height,
    draw: (kind, d = "") => add(area, "path", { class: kind, d }),
    say: (text) => (status.textContent = text),
    note: (text) => (figure.querySelector(".note").textContent = text),
    // The point under the pointer, on the axes. It stops at the edges.
    pointAt({ clientX, clientY }) {
      const box = svg.getBoundingClientRect();
      const share = (offset, size) => Math.max(0, Math.min(offset / size, 1));
      return [
        x.low + share(clientX - box.left - left, width) * (x.high - x.low),
        y.high - share(clientY - box.top - top, height) * (y.high - y.low),
      ];
    },
  };
}

// Steps from 0 to `last`: every one up to `dense`, and then ever fewer. The gaps are odd, or a
// path that swings from side to side would seem to keep to one side.
function thinnedSteps(last, dense) {
  const steps = [];
  for (let step = 0; step < last; step += 1 + 2 * Math.floor(step / dense)) steps.push(step);
  return [...steps, last];
}

// A run as a trail: faint where it has yet to go, and a large dot where it is. A noisy path would
// bury the picture, so only its `recent` steps are in full colour. Returns what draws one step.
function trail(chart, { taken }, placeOf, { kind = "", recent = Infinity, between } = {}) {
  const steps = thinnedSteps(taken, 600);
  const points = steps.map(placeOf);
  const ahead = chart.draw(`ahead ${kind}`);
  const earlier = chart.draw(`earlier ${kind}`);
  between?.();
  const [behind, visited] = [chart.draw(`behind ${kind}`), chart.draw(`visited ${kind}`)];
  const head = [chart.draw("halo"), chart.draw(`head ${kind}`)];
  ahead.setAttribute("d", line(points.slice(0, 4 * recent)));
  return (step) => {
    step = Math.min(step, taken);
    const past = [
      ...points.slice(
        0,
        steps.findIndex((one) => one >= step),
      ),
      placeOf(step),
    ];
    const fresh = step > recent ? indices(recent).map((i) => placeOf(step - i)) : past;
    earlier.setAttribute("d", step > recent ? line(past) : "");
    behind.setAttribute("d", line(fresh));
    visited.setAttribute("d", step > recent ? "" : dots(past.slice(0, 30)));
    for (const mark of head) mark.setAttribute("d", dots(past.slice(-1)));
    return chart.holds(past.at(-1));
  };
}

// Let a chart be dragged, or moved by the arrow keys. `grab(point)` returns what to call with each
// point of the drag, and `nudge(right, up)` takes shares of the axes.
function handle(chart, { grab, nudge, release }) {
  const { svg } = chart;
  svg.tabIndex = 0;
  svg.classList.add("handled");
  svg.setAttribute("role", "application");
  svg.onpointerdown = (event) => {
    if (event.button) return;
    const move = grab(chart.pointAt(event));
    svg.setPointerCapture(event.pointerId);
    svg.onpointermove = (moved) => move(chart.pointAt(moved));
    svg.onlostpointercapture = () => {
      svg.onpointermove = null;
      release?.();
    };
    move(chart.pointAt(event));
  };
  svg.onkeydown = (event) => {
    const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
    if (!arrows[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    nudge(...times(event.shiftKey ? 0.1 : 0.02, arrows[event.key]));
  };
}

// θ with as few digits as leave it `isNear`, so that a dragged start is short to read and to type.
function tidied(theta, isNear) {
  const withDigits = (digits) => theta.map((x) => rounded(x, digits));
  return (
    indices(15)
      .map((i) => withDigits(i + 2))
      .find(isNear) ?? theta
  );
}
