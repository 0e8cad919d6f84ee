
// The controls. They choose one of Python's runs and one of its steps; no step is computed here.

const byId = (id) => document.getElementById(id);
const write = (id, text) => (byId(id).textContent = text);
const [choices, rate, frame] = ["choices", "rate", "frame"].map(byId);

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

const scene = await unpack(byId("scene").textContent);
let scaling, sweep, run, steps, panels, timer;
let wantedRate = 0.1; // the last that the user chose: trying another method does not lose it
let wantedStep = 10;

// Keep α as near as the new slider allows. Rescaling changes what α means, so there it keeps its
// share of the limit.
function showSweep() {
  const { features, method, momentum } = choices.elements;
  const batchLimit = () => scaling.sweeps["batch off"].limit.rate;
  const before = scaling && batchLimit();
  scaling = scene.scalings[features.value];
  sweep = scaling.sweeps[`${method.value} ${momentum.value}`];
  wantedRate *= batchLimit() / (before ?? 2);

  const distances = sweep.runs.map(({ alpha }) => Math.abs(Math.log(alpha / wantedRate)));
  rate.max = sweep.runs.length - 1;
  rate.value = distances.indexOf(Math.min(...distances));
  showMarks();
  write("marks", sweep.marks);
  write("notes", `${scaling.note} ${scene.notes}`);
  write("least", scaling.least);
  byId("thetas").replaceChildren();
  scaling.names.forEach((name, j) => {
    const row = byId("thetas").insertRow();
    add(row, "th", { scope: "row" }, name);
    add(row, "td", {});
    add(row, "td", {}, scaling.exact[j]);
  });
  showRun();
}

function showMarks() {
  for (const id of ["best", "limit", "diverging"]) {
    byId(id).style.setProperty("--at", sweep[id].at / rate.max);
  }
  for (const id of ["best", "limit"]) byId(id).firstChild.textContent = sweep[id].label;
}

function showRun() {
  run = sweep.runs[rate.value];
  // A run that neared overflow ends early.
  const before = run.costs.length - 1;
  steps = [...scaling.steps.slice(0, before), run.last];
  panels = [
    dataPanel(byId("data"), scaling.data, run),
    bowlPanel(byId("bowl"), scaling.bowl, run),
    historyPanel(byId("history"), scaling.history, run,
      [...scaling.across.slice(0, before), run.end]),
  ];
  for (const id of ["alpha", "last", "options", "verdict", "reason"]) write(id, run[id]);
  write("after", `Verdict at step ${run.last}:`);
  write("remedy", run.remedy && `Remedy: ${run.remedy}`);
  rate.setAttribute("aria-valuetext", run.alpha);
  for (const verdict of ["agrees", "diverged"]) {
    document.body.classList.toggle(verdict, run.verdict === verdict);
  }
  frame.max = before;
  frame.value = steps.findLastIndex((step) => step <= wantedStep);
  showStep();
}

function showStep() {
  const now = frame.valueAsNumber;
  for (const draw of panels) draw(now);
  run.thetas.forEach((values, j) => (byId("thetas").rows[j].cells[1].textContent = values[now]));
  write("cost", run.costs[now]);
  write("step", steps[now]);
  write("now", `at step ${steps[now]}`);
  frame.setAttribute("aria-valuetext", `step ${steps[now]}`);
}

function goTo(index) {
  frame.value = index;
  wantedStep = atEnd() ? Infinity : steps[frame.value];
  showStep();
}

const atEnd = () => frame.value === frame.max;

function pause() {
  timer = clearTimeout(timer);
  write("play", "Play");
}

// The first steps are the long ones, so they are shown for longer.
function play() {
  write("play", "Pause");
  timer = setTimeout(() => {
    goTo(frame.valueAsNumber + 1);
    atEnd() ? pause() : play();
  }, Math.max(40, 400 - 20 * frame.value));
}

function moveBy(frames) {
  pause();
  goTo(frame.valueAsNumber + frames);
}

choices.onchange = showSweep;
choices.onsubmit = (event) => event.preventDefault();
rate.oninput = () => {
  wantedRate = Number(sweep.runs[rate.value].alpha);
  showRun();
};
frame.oninput = () => moveBy(0);
byId("back").onclick = () => moveBy(-1);
byId("forward").onclick = () => moveBy(1);
byId("play").onclick = () => {
  if (timer) return pause();
  if (atEnd()) goTo(0);
  play();
};

for (const input of choices.elements.features) input.disabled = !scene.scalings[input.value];
for (const input of choices.elements.method) {
  input.disabled = !scene.scalings.scaled.sweeps[`${input.value} off`];
}
showSweep();
byId("waiting").remove();
document.querySelector("main").hidden = false;

// In a notebook, the frame around the page takes the page's height.
if (window.frameElement) {
  document.documentElement.classList.add("inline");
  const fit = () => (window.frameElement.style.height = `${document.body.offsetHeight + 2}px`);
  new ResizeObserver(fit).observe(document.body);
}
