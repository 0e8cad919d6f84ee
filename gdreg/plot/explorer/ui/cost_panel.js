// J by step, both on log scales. The frame does not depend on the rate, so runs can be compared.

function costPanel(figure, { run, pinned, hidden }) {
  const runs = pinned ? [run, pinned] : [run];
  const { objective } = run;
  const atZero = objective.least + objective.excess(zeros(names.length));
  const first = Math.max(atZero, ...runs.map((one) => one.firstCost)) || 1;
  const floor = 1e-10 * first;
  const lowest = Math.max(Math.min(...runs.map((one) => one.objective.least)), floor);
  const [low, span] = [Math.log10(lowest), Math.max(Math.log10(first / lowest), 0.5)];
  const last = Math.max(...runs.map((one) => one.setting.steps), 1);
  const y = costAxis(low - 0.08 * span, low + 1.3 * span);
  const chart = makeChart(figure, "The cost history", () => [stepAxis(last), y]);

  // A cost far above the frame is drawn just above it, so that the curve leaves where it should.
  const height = (cost) => Math.min(Math.log10(Math.max(cost, floor)), y.high + 5 * span);
  const notes = ["Both scales are logarithmic."];
  if (objective.least < floor) notes.unshift("Lower costs lie on the floor.");
  else if (!hidden) {
    const ends = [chart.x.low, chart.x.high].map((x) => chart.at(x, height(objective.least)));
    chart.draw("exact", line(ends));
    notes.unshift("Dashed: the least cost.");
  }
  chart.note(notes.join(" "));
  const trailOf = (one, kind) =>
    trail(chart, one, (step) => chart.at(Math.log1p(step), height(costAt(one, step))), { kind });
  const [movePinned, move] = [pinned && trailOf(pinned, "pinned"), trailOf(run, "")];
  return (step) => {
    movePinned?.(step);
    chart.say(move(step) ? "" : "J is off the chart");
  };
}

const costAt = ({ objective, excess, taken }, step) =>
  objective.least + excess[Math.min(step, taken)];

function stepAxis(last) {
  const steps = [0, ...roundNumbers(1, last, last > 1000 ? [1] : [1, 3])];
  const ticks = steps.map((step) => [Math.log1p(step), grouped(step)]);
  const end = Math.log1p(last);
  return { low: -0.05 * end, high: 1.07 * end, ticks: () => ({ label: "step", ticks }) };
}

function costAxis(low, high) {
  function ticks(room, em) {
    const most = Math.max(room / em / 2.9, 3);
    const choices = [[1, 2, 3, 5], [1, 2, 5], [1, 3], [1]];
    const lists = choices.map((digits) => roundNumbers(10 ** low, 10 ** high, digits));
    const costs = lists.find((list) => list.length <= most) ?? lists.at(-1);
    const kept = costs.filter((_, i) => i % Math.ceil(costs.length / most) === 0);
    const isPlain = kept[0] >= 1e-3 && kept.at(-1) < 1e5;
    const text = (cost) => (isPlain ? written(cost) : cost.toExponential().replace("+", ""));
    return { label: "cost J", ticks: kept.map((cost) => [Math.log10(cost), text(cost)]) };
  }
  return { low, high, ticks };
}
