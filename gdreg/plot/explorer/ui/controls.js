// The controls of the setting. A number has a field whose id is its name, and most have a slider.

const FINE = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9];
const wholeNumbers = (most) => roundNumbers(1, most, FINE).filter(Number.isInteger);
const MINI_BATCH = Math.min(16, Math.max(Math.floor(problem.m / 4), 2));

// The values at which each slider stops.
const STOPS = {
  alpha: (setting) => roundNumbers(...rateRange(setting), FINE),
  momentum: () => [...indices(19).map((i) => i / 20), 0.93, 0.95, 0.97, 0.98, 0.99],
  batch_size: () => [...wholeNumbers(problem.m - 1), problem.m],
  steps: (setting) => wholeNumbers(mostSteps(setting)),
  half_life: () => [0, ...wholeNumbers(10_000)],
  ridge: () => [0, ...roundNumbers(0.001, 1e6)],
};

// Where a value is on a slider, counted in stops.
function placeAmong(stops, value) {
  const next = stops.findIndex((stop) => stop >= value);
  if (next <= 0) return next ? stops.length - 1 : 0;
  return next - (stops[next] - value) / (stops[next] - stops[next - 1]);
}

const typedFields = [...document.querySelectorAll("input[type=text]")];
const radios = (name) => [...document.getElementsByName(name)];

function showSetting(setting) {
  const family = FAMILIES[setting.method];
  const takes = {
    alpha: family !== "search",
    momentum: family === "linear",
    batch_size: family !== "search" && problem.X && problem.m > 1,
    half_life: family !== "search",
    hold: setting.half_life,
    last: setting.half_life,
  };
  const values = { ...setting, batch_size: setting.batch_size || problem.m };
  for (const field of typedFields) {
    const [name, slider] = [field.id, byId(`${field.id}-slider`)];
    field.value = [values[name]].flat().join(", ");
    field.disabled = name in takes && !takes[name];
    field.removeAttribute("aria-invalid");
    if (!slider) continue;
    const stops = STOPS[name](setting);
    slider.max = stops.length - 1;
    slider.value = Math.round(placeAmong(stops, values[name]));
    slider.disabled = field.disabled;
    slider.setAttribute("aria-valuetext", field.value);
  }
  if (!takes.alpha) byId("alpha").value = "its own";
  byId("method").value = setting.method;
  byId("shuffle").checked = setting.shuffle;
  byId("shuffle").disabled = !setting.batch_size;

  const [batch, mini, stochastic] = radios("rows");
  ([batch, stochastic][setting.batch_size] ?? mini).checked = true;
  stochastic.disabled = !takes.batch_size;
  mini.disabled = !takes.batch_size || problem.m < 3;
  radios("push")[Number(setting.momentum > 0)].checked = true;
  for (const radio of radios("push")) radio.disabled = !takes.momentum;
  radios("features")[Number(setting.scale)].checked = true;
  radios("features")[0].disabled = !scene.allowsRaw;
  write("fault", "");
}

// Put a mark on the rate's slider, or take it away if there is no such rate.
function showMark(id, words, rate, setting) {
  const [mark, stops] = [byId(id), STOPS.alpha(setting)];
  mark.hidden = !rate;
  if (!rate) return;
  mark.style.setProperty("--at", placeAmong(stops, rate) / (stops.length - 1));
  if (words) mark.firstElementChild.textContent = `${words} ${writtenApart(rate, setting.alpha)}`;
}

function showLimit({ objective, setting, family, predictable }) {
  let limit = null;
  if (family === "linear" && setting.batch_size) {
    limit = safeRate(objective, setting.batch_size, setting.momentum);
  } else if (family === "linear") limit = rateLimit(objective, setting);
  showMark("limit", setting.batch_size ? "safe limit" : "limit", limit, setting);
  showMark("diverging", "", predictable ? limit : null, setting);
}

// `current()` is the setting now, and `change(changes)` applies some changes to it.
function connectControls(current, change) {
  for (const field of typedFields) {
    const [name, slider] = [field.id, byId(`${field.id}-slider`)];
    field.onchange = () => {
      const value = FIELDS[name].read(field.value);
      if (value !== undefined) return change({ [name]: value });
      field.setAttribute("aria-invalid", true);
      write("fault", FIELDS[name].needs);
    };
    if (slider) slider.oninput = () => change({ [name]: STOPS[name](current())[slider.value] });
  }
  const choices = {
    rows: [{ batch_size: 0 }, { batch_size: MINI_BATCH }, { batch_size: 1 }],
    push: [{ momentum: 0 }, { momentum: 0.9 }],
    features: [{ scale: false }, { scale: true }],
  };
  for (const [name, changes] of Object.entries(choices)) {
    radios(name).forEach((radio, i) => (radio.onchange = () => change(changes[i])));
  }
  byId("method").onchange = ({ target: { value: method } }) =>
    change(method === "nesterov" ? { method, momentum: current().momentum || 0.9 } : { method });
  byId("shuffle").onchange = ({ target }) => change({ shuffle: target.checked });
  byId("zeros").onclick = () => change({ start: zeros(names.length) });
  byId("more").onclick = () => showMore(byId("settings").hidden);
}

function showMore(open) {
  byId("settings").hidden = !open;
  byId("more").setAttribute("aria-expanded", open);
}
