// The model on the data: a curve along one predictor, or else each row at its prediction.
// Like the other panels, it draws what stands still, and returns what draws one step.

// The picture has rows of its own only if they are a sample.
const picture = { X: problem.X, y: problem.y, ...scene.picture };

// θ at a step, in the data's own units.
function thetaAt({ objective, setting, thetas, taken }, step) {
  return step ? objective.toRaw(thetas[Math.min(step, taken)]) : setting.start;
}

function dataPanel(figure, shown, moveStart) {
  // The usual start, h = 0, is in the frame unless that would squash the data.
  const [low, high] = [smallest(picture.y), largest(picture.y)];
  const hasRoom = Math.max(high, -low) <= 2 * (high - low);
  const y = axisAround(picture.response, hasRoom ? [0, low, high] : [low, high]);
  return picture.grid ? curvePanel(figure, y, shown, moveStart) : predictionPanel(figure, y, shown);
}

function sampleInWords() {
  if (picture.y.length === problem.m) return "";
  return ` A sample of ${grouped(picture.y.length)} rows is drawn; θ and J use every row.`;
}

const dotSize = () => (picture.y.length > 100 ? "dots small" : "dots");

function predictionPanel(figure, y, { run, pinned }) {
  const x = numberAxis(`predicted ${picture.response}`, y.low, y.high);
  const chart = makeChart(figure, "Observed against predicted", () => [x, y]);
  const [pinnedRows, rows] = ["pinned", "moving"].map((kind) => chart.draw(`${dotSize()} ${kind}`));
  chart.draw("exact", line([chart.at(y.low, y.low), chart.at(y.high, y.high)]));
  chart.note(`Dashed: a perfect prediction.${sampleInWords()}`);
  const places = (theta) => product(picture.X, theta).map((h, i) => chart.at(h, picture.y[i]));
  return (step) => {
    const points = places(thetaAt(run, step));
    rows.setAttribute("d", dots(points.filter(chart.holds)));
    if (pinned)
      pinnedRows.setAttribute("d", dots(places(thetaAt(pinned, step)).filter(chart.holds)));
    chart.say(points.some(chart.holds) ? "" : "the predictions are off the chart");
  };
}

// The names of a factor's levels, as long as there is room for. They take turns on up to 3 rows.
function levelAxis() {
  const count = picture.levels[0].length;
  function ticks(room, em) {
    const places = indices(count).map((i) => ((i + 0.5) * room) / count);
    const choices = picture.levels.flatMap((texts) => [1, 2, 3].map((rows) => ({ texts, rows })));
    const fits = ({ texts, rows }) => !textPlaces(places, texts, rows, room, em).includes(null);
    const { texts, rows } = choices.find(fits) ?? choices.at(-1);
    return { label: picture.predictor, rows, ticks: texts.map((text, i) => [i, text]) };
  }
  return { low: -0.5, high: count - 0.5, ticks };
}

function curvePanel(figure, y, { run, pinned, hidden }, moveStart) {
  const { grid, gridX, straight, levels } = picture;
  const x = levels ? levelAxis() : axisAround(picture.predictor, [...picture.x, ...grid]);
  const chart = makeChart(figure, "The line on the data", () => [x, y]);
  const places = (theta) => product(gridX, theta).map((h, i) => chart.at(grid[i], h));
  const curve = levels ? dashes : line;
  const rows = picture.x.map((value, i) => chart.at(value, picture.y[i]));
  const residuals = chart.draw(rows.length > 100 ? "residuals small" : "residuals");
  chart.draw(dotSize(), dots(rows));
  if (!hidden) chart.draw("exact", curve(places(run.objective.exact(run.thetas[0]))));
  const [pinnedModel, model, grips] = ["line pinned", "line", "grips"].map((kind) =>
    chart.draw(kind),
  );
  const notes = [hidden ? "" : "Dashed: the exact fit.", straight ? "Drag the line." : ""];
  chart.note(notes.join(" ") + sampleInWords());
  let theta;
  if (straight) handleLine(chart, () => theta, moveStart);
  return (step) => {
    theta = thetaAt(run, step);
    const points = places(theta);
    model.setAttribute("d", curve(points));
    if (pinned) pinnedModel.setAttribute("d", curve(places(thetaAt(pinned, step))));
    chart.say(points.some(chart.holds) ? "" : "the line is off the chart");
    if (!straight) return;
    const onLine = (value) => chart.at(value, heightOfLine(theta, value));
    residuals.setAttribute(
      "d",
      dashes(
        rows.flatMap(([right, down], i) => {
          const h = Math.max(
            2 * y.low - y.high,
            Math.min(heightOfLine(theta, picture.x[i]), 2 * y.high - y.low),
          );
          return [[right, down], chart.at(picture.x[i], h)];
        }),
      ),
    );
    grips.setAttribute("d", dots(gripsOn(chart).map(onLine)));
  };
}

const heightOfLine = (theta, x) => (problem.intercept ? theta[0] + theta[1] * x : theta[0] * x);

// Where the line is held. With no intercept it has one grip, at the end further from 0.
function gripsOn({ x }) {
  const grips = [0.15, 0.85].map((share) => x.low + share * (x.high - x.low));
  return problem.intercept ? grips : [grips[Number(Math.abs(grips[1]) > Math.abs(grips[0]))]];
}

// Dragging near an end turns the line about the other grip, and dragging the middle lifts it.
function handleLine(chart, shownTheta, moveStart) {
  const [grips, span] = [gripsOn(chart), chart.y.high - chart.y.low];
  const heights = (theta) => grips.map((x) => heightOfLine(theta, x));
  function putAt(wanted) {
    const slope = (wanted[1] - wanted[0]) / (grips[1] - grips[0]);
    const theta = problem.intercept
      ? [wanted[0] - slope * grips[0], slope]
      : [wanted[0] / grips[0]];
    moveStart(tidied(theta, (near) => length(minus(heights(near), wanted)) < span / 1000));
  }
  const inFrame = (h) => (Math.abs(h - (chart.y.low + span / 2)) < 2 * span ? h : chart.y.low);
  handle(chart, {
    grab([x0]) {
      const before = heights(shownTheta()).map(inFrame);
      if (!problem.intercept) return ([x, y]) => x && putAt([(y / x) * grips[0]]);
      const share = (x0 - grips[0]) / (grips[1] - grips[0]);
      const under = before[0] + share * (before[1] - before[0]);
      let pulls = [1, 1];
      if (share < 0.3) pulls = [1 / (1 - share), 0];
      if (share > 0.7) pulls = [0, 1 / share];
      return ([, y]) => putAt(plus(before, times(y - under, pulls)));
    },
    nudge(right, up) {
      const moves = problem.intercept ? [up - right, up + right] : [up + right];
      putAt(plus(heights(shownTheta()).map(inFrame), times(span, moves)));
    },
  });
}
