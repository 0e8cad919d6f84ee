// A setting is all that the controls choose. Its names are those of `gradient_descent`, with
// half_life, hold and last for the decay. A batch_size of 0 is all the rows; a half_life of 0 is
// no decay.

// Each field reads its value from text, as typed or in the address. NaN or undefined is a refusal.
const numberField = (needs, allows, whole = false) => ({
  needs,
  read(text) {
    const value = readNumber(text, whole);
    return allows(value) && (!whole || Number.isInteger(value)) ? value : undefined;
  },
});
const switchField = (allowsOff) => ({
  read: (text) =>
    new Map([
      ["true", true],
      ["false", allowsOff ? false : undefined],
    ]).get(text),
});
const countField = (what) =>
  numberField(`${what} must be a whole number, 0 or more.`, (x) => x >= 0 && x < 1e15, true);

const FIELDS = {
  method: { read: (text) => (Object.hasOwn(RULES, text) ? text : undefined) },
  alpha: numberField("α must be a number above 0, such as 0.01.", (x) => x > 0 && x < Infinity),
  scale: switchField(scene.allowsRaw),
  momentum: numberField("Momentum must be at least 0, and below 1.", (x) => x >= 0 && x < 1),
  batch_size: numberField(
    "The batch size must be a whole number of rows.",
    (x) => x === 0 || (x > 0 && problem.X),
    true,
  ),
  shuffle: switchField(true),
  steps: numberField(
    `Steps must be a whole number, up to ${grouped(scene.mostSteps)}.`,
    (x) => x >= 0 && x <= scene.mostSteps,
    true,
  ),
  half_life: countField("The half-life"),
  hold: countField("The step at which the decay begins"),
  last: numberField("The lowest α must be a number, 0 or more.", (x) => x >= 0 && x < Infinity),
  ridge: numberField(
    "Ridge must be a number from 0 to 1e100, such as 2.5 or 1000.",
    (x) => x >= 0 && x <= 1e100,
  ),
  start: {
    needs: `The start needs ${counted(names.length, "number")}: one for each row of the table.`,
    read(text) {
      const theta = text
        .split(/[\s,;[\]()]+/)
        .filter(Boolean)
        .map((word) => readNumber(word));
      const objective = objectiveFor(true, 0);
      if (theta.length !== names.length) return undefined;
      return objective.excess(objective.fromRaw(theta)) < 1e150 ? theta : undefined;
    },
  },
};

function mostSteps({ batch_size }) {
  return Math.min(scene.mostSteps, Math.floor(scene.mostRowsVisited / (batch_size || 1)));
}

// Without what its method does not take, and no longer than the page allows.
function consistent(setting) {
  const [result, family] = [{ ...setting }, FAMILIES[setting.method]];
  if (family !== "linear") result.momentum = 0;
  if (family === "search") result.half_life = 0;
  if (family === "search" || result.batch_size >= problem.m) result.batch_size = 0;
  result.steps = Math.min(result.steps, mostSteps(result));
  return result;
}

// The Python that gives the same run.
function callOf(setting) {
  const { method, alpha, scale, momentum, batch_size, half_life, hold, last, ridge } = setting;
  const words = [scene.call.data];
  if (method !== "gd") words.push(`method='${method}'`);
  if (half_life) {
    const rate = `${alpha} * 0.5 ** (${hold ? `max(t - ${hold}, 0)` : "t"} / ${half_life})`;
    words.push(`alpha=lambda t: ${last ? `max(${rate}, ${last})` : rate}`);
  } else if (FAMILIES[method] !== "search") words.push(`alpha=${alpha}`);
  words.push(`scale=${scale ? "True" : "False"}`, `steps=${setting.steps}`);
  if (momentum || method === "nesterov") words.push(`momentum=${momentum}`);
  if (batch_size) words.push(`batch_size=${batch_size}`);
  if (batch_size && !setting.shuffle) words.push("shuffle=False");
  if (setting.start.some(Boolean)) words.push(`start=[${setting.start.join(", ")}]`);
  if (ridge) words.push(`ridge=${ridge}`);
  return `gdreg.gradient_descent(${[...words, ...scene.call.options].join(", ")})`;
}

const methodName = (method) => byId("method").querySelector(`[value=${method}]`).textContent;

// What a setting has that `other` does not, as the controls name it.
function differences(setting, other) {
  const { method, alpha, scale, momentum, batch_size, half_life, hold, last } = setting;
  const words = {
    method: methodName(method),
    scale: scale ? "scaled features" : "raw features",
    batch_size: batch_size ? `batches of ${grouped(batch_size)}` : "all the rows",
    shuffle: setting.shuffle ? "shuffled rows" : "rows in order",
    alpha: FAMILIES[method] === "search" ? "" : `α = ${written(alpha, 15)}`,
    momentum: momentum ? `momentum ${momentum}` : "no momentum",
    half_life: half_life ? `α halved every ${counted(half_life, "step")}` : "no decay",
    hold: half_life ? `decay from step ${grouped(hold)}` : "",
    last: half_life ? `α down to ${last}` : "",
    ridge: `ridge ${setting.ridge}`,
    start: "another start",
    steps: counted(setting.steps, "step"),
  };
  const changed = Object.keys(words).filter((name) => `${setting[name]}` !== `${other[name]}`);
  return changed
    .map((name) => words[name])
    .filter(Boolean)
    .join(", ");
}
