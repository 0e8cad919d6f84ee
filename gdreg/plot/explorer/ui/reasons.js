// Why a run ended as it did, in the page's own terms. engine/verdict.js names the reason.

function reasonFor(run, found) {
  const { objective, taken } = run;
  const reason = REASONS[found.why](run);
  if (run.diverged || run.gap <= AGREEMENT) return reason;
  const what = objective.unique ? "standardised coefficients" : "predictions";
  const off = run.gap < 10 ? `are off by ${percent(run.gap)}` : "are far off";
  const words = [`The ${what} ${off}, and J is ${written(run.excess[taken])} above the least.`];
  if (found.needed > taken && found.needed < Infinity) {
    words.push(
      `At this rate it needs about ${counted(roundUp(found.needed - taken, 3), "more step")}.`,
    );
  }
  return [...words, reason].join(" ");
}

const digitsAgreed = (run) => Math.floor(-Math.log10(Math.max(run.gap, 1e-15)));
const batchInWords = ({ setting }) => counted(setting.batch_size, "row");
const stepLength = ({ setting }) =>
  `${methodName(setting.method)} moves each coefficient by about α in a step, at any gradient.`;

function limitInWords({ objective, setting }) {
  return writtenApart(rateLimit(objective, setting), setting.alpha);
}

function safeLimitInWords(run) {
  const safe = safeRate(run.objective, run.setting.batch_size, run.setting.momentum);
  const limit = writtenApart(safe, lastRate(run));
  return `Steps on ${batchInWords(run)} are safe only below α = ${limit}.`;
}

function whyDiverged(run) {
  if (run.pastLimit) {
    const limit = limitInWords(run);
    return `α is past the limit of ${limit}, so each step overshoots by more than the last.`;
  }
  if (run.family === "adaptive") return `α is too large: ${stepLength(run)}`;
  if (run.family === "search") return "";
  if (run.setting.batch_size) return `The steps are too long. ${safeLimitInWords(run)}`;
  return `The steps are stable only while α is below ${limitInWords(run)}.`;
}

function valleyInWords({ objective, setting }) {
  const ratio = ({ conditionNumber }) => grouped(rounded(conditionNumber, 3));
  const words = `The cost is a narrow valley, ${ratio(objective)} times as curved across as along.`;
  const scaled = objectiveFor(true, setting.ridge);
  if (scaled.conditionNumber < objective.conditionNumber / 2) {
    return `${words} With scaled features, that ratio is ${ratio(scaled)}.`;
  }
  const cause = setting.ridge ? "correlated features, or from the penalty" : "correlated features";
  return `${words} That comes from ${cause}, and scaling cannot cure it.`;
}

const REASONS = {
  agrees: (run) => `Descent agrees with the normal equation to ${digitsAgreed(run)} digits.`,
  "not unique": (run) =>
    "Many θ share the least cost, because some columns can be computed from others. Descent " +
    `agrees with their predictions to ${digitsAgreed(run)} digits. Ridge would choose one θ.`,
  diverged: (run) =>
    `${whyDiverged(run)} J went from ${written(run.firstCost, 4)} to ${written(run.lastCost, 4)} ` +
    `in ${counted(run.taken, "step")}` +
    (run.taken < run.setting.steps ? ", and the run was cut short before it overflowed." : "."),
  "narrow valley": valleyInWords,
  oscillating: (run) =>
    run.setting.momentum && lastRate(run) <= 0.9 * rateLimit(run.objective, run.setting)
      ? "Momentum carries θ past the bottom and back, and the swings have not died down."
      : `α is so near the limit of ${limitInWords(run)} that θ swings from side to side.`,
  hovering: (run) => `θ jumps about the optimum and does not settle. ${stepLength(run)}`,
  "alpha too large": (run) => `J ended above where it began. ${stepLength(run)}`,
  "past the limit": (run) => `Even the last rate is past the limit of ${limitInWords(run)}.`,
  "began past the limit": (run) =>
    `α began past the limit of ${limitInWords(run)}, and J has not come back down.`,
  "alpha too small": (run) => `α is far below the limit of ${limitInWords(run)}.`,
  "short steps": (run) => `α is too small for the distance. ${stepLength(run)}`,
  "shrinking steps": () =>
    "AdaGrad divides by the sum of all its squared gradients, so its steps only shrink.",
  "early decay": (run) => `The rate decayed too soon: it is down to ${written(lastRate(run))}.`,
  "too few steps": () => "It was still on its way when the steps ran out.",
  "still swinging": () => "θ swings about the optimum, and has not yet settled.",
  "directions left": (run) =>
    "Conjugate gradient settles one direction in each step, and this cost has " +
    `${grouped(run.objective.R.length)}.`,
  zigzag: () =>
    "Each step ends where the next gradient is at right angles to it, so the path zigzags.",
  unstable: (run) => `Some steps overshoot by more than they correct. ${safeLimitInWords(run)}`,
  "noise floor": (run) =>
    `Each step follows the gradient of only ${batchInWords(run)}, so θ jitters about the ` +
    "optimum. A lower α, a decay or a larger batch leaves less noise, and all the rows leave none.",
  "row order": () =>
    "The same rows always come last, and pull θ their way. On shuffled rows, this run ends nearer.",
  "not arrived": () => "The path does not show why.",
};
