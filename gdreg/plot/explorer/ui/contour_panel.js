// The path on the contours of J, or on its parabola, in the coordinates of the steps.

const STAR = "m0-10 2.4 6.8 7.1.1-5.7 4.3 2.1 6.9-5.9-4.1-5.9 4.1 2.1-6.9-5.7-4.3 7.1-.1z";
let held = null; // what the frame holds during a drag, so that it stays still

function contourPanel(figure, { run, pinned, hidden }, moveStart) {
  const { objective } = run;
  const plane = planeOf(run);
  const { optimum, labels } = plane;
  const isFlat = optimum.length === 2;
  const fromRaw = (theta) => plane.project(objective.fromRaw(theta));
  const framed = held ?? [run, pinned].filter(Boolean).flatMap(worthFraming);
  let frame;
  const chart = makeChart(figure, `The path on the ${isFlat ? "contours" : "bowl"}`, (shape) => {
    frame = reachOf(plane, framed.map(fromRaw), shape);
    const axes = frame.reach.map((half, j) =>
      numberAxis(labels[j], optimum[j] - half, optimum[j] + half),
    );
    if (isFlat) return axes;
    return [
      axes[0],
      axisAround("cost J", [plane.least, plane.least + plane.excess([axes[0].low])]),
    ];
  });
  const place = (point) =>
    chart.at(point[0], isFlat ? point[1] : plane.least + plane.excess(point));

  function drawCost() {
    const across = indices(81).map((i) => [optimum[0] + (i / 40 - 1) * frame.reach[0]]);
    const curves = isFlat ? contoursOf(plane, frame.reach) : [across];
    for (const curve of curves) chart.draw("contour", line(curve.map(place)) + (isFlat ? "z" : ""));
    if (!hidden) chart.draw("star", line([place(optimum)]) + STAR);
  }
  const trailOf = (one, options) =>
    trail(chart, one, (step) => place(fromRaw(thetaAt(one, step))), {
      recent: one.setting.batch_size ? 25 : Infinity,
      ...options,
    });
  const movePinned = pinned && trailOf(pinned, { kind: "pinned" });
  const move = trailOf(run, { between: drawCost });

  const notes = ["Click to choose the start."];
  if (!hidden)
    notes.unshift(`★ is ${objective.unique ? "the exact answer" : "one of many answers"}.`);
  if (isFlat && !frame.equal) notes.push("Unequal axes distort angles.");
  chart.note(notes.join(" "));

  // The start moves within the plane, and keeps its place in every other direction.
  const start = plane.project(run.thetas[0]);
  function putAt(point) {
    point = point.slice(0, optimum.length);
    const theta = plus(run.thetas[0], combination(minus(point, start), plane.basis));
    const rise = Math.sqrt(objective.excess(theta));
    const isNear = (near) =>
      length(minus(place(fromRaw(near)), place(point))) < 0.5 &&
      Math.abs(Math.sqrt(objective.excess(objective.fromRaw(near))) - rise) < rise / 50;
    moveStart(tidied(objective.toRaw(theta), isNear));
  }
  handle(chart, {
    grab() {
      held = framed;
      return putAt;
    },
    release() {
      held = null;
      moveStart();
    },
    nudge: (...shares) => putAt(start.map((x, j) => x + 2 * shares[j] * frame.reach[j])),
  });

  return (step) => {
    movePinned?.(step);
    const isOnChart = move(step);
    chart.say(
      isOnChart ? unseenInWords(run, plane, Math.min(step, run.taken)) : "θ is off the chart",
    );
  };
}

// The start, and for a run that can wander, the θ that are no higher than it.
function worthFraming(run) {
  const steps = run.predictable || run.diverged ? [0] : thinnedSteps(run.taken, 100);
  return steps
    .filter((step) => run.excess[step] <= run.excess[0])
    .map((step) => thetaAt(run, step));
}

// A point can be low in this plane while J is high, because of the directions that are not drawn.
function unseenInWords({ objective, thetas, excess }, plane, step) {
  const matters = excess[step] > 1e-3 * objective.least + 1e-10 * excess[0];
  const unseen = 1 - plane.excess(plane.project(thetas[step])) / excess[step];
  if (plane.whole || !matters || !(unseen > 0.5)) return "";
  return `${unseen > 0.99 ? "over 99%" : percent(unseen)} of J − J* is in other directions`;
}
