// The opening setting, the remedy and the good rate. Each is found by trying settings, so what the
// page offers is what it has seen to work.

const USUAL_STEPS = 500;
const SHORT_RUN = 5000;
const NO_DECAY = { half_life: 0, hold: 0, last: 0 };

// The setting with the first round number of steps, from its own up, at which it has arrived with
// room to spare. It is null if there is none within `most`.
function lengthened(setting, most) {
  const objective = objectiveOf(setting);
  // A rule that forgets can leave the optimum again, unless its rate decays.
  const mayLeave = MEMORY[setting.method] < Infinity && !setting.half_life;
  if (mayLeave) most = Math.min(most, SHORT_RUN);
  if (setting.half_life) most = Math.min(most, setting.hold + 60 * setting.half_life);
  most = Math.max(setting.steps, Math.min(most, mostSteps(setting)));
  const isForecast = FAMILIES[setting.method] === "linear" && !setting.half_life;
  const fewest = Math.max(setting.steps, isForecast ? stepsNeeded(objective, setting) : 0);
  if (fewest > most) return null;

  const ends = new Set([setting.steps, ...roundNumbers(1, most, [1, 1.5, 2, 3, 5, 7])]);
  let steps = 0;
  for (const [theta] of descend(objective, { ...setting, steps: most })) {
    const isEnd = steps >= fewest && ends.has(steps);
    if (isEnd && objective.gap(objective.errors(theta)) <= AGREEMENT / 2) {
      // Rounding spoils conjugate directions, and it can spoil Python's more than the page's.
      const isFragile = setting.method === "conjugate_gradient" && objective.conditionNumber > 1e4;
      const found = {
        ...setting,
        steps: isFragile ? Math.min(2 * steps, mostSteps(setting)) : steps,
      };
      return mayLeave && magnifiesRounding(found) ? null : found;
    }
    steps += 1;
  }
  return null;
}

// Whether a rounding error in the rate changes the path. If so, it arrived by luck.
function magnifiesRounding(setting) {
  const [one, other] = [1, 1 + 1e-14].map((x) => runOf({ ...setting, alpha: x * setting.alpha }));
  const { gap, R } = one.objective;
  const gapAt = (theta, step) => gap(product(R, minus(theta, one.thetas[step])));
  return largest(other.thetas.map(gapAt)) > AGREEMENT / 100;
}

// How far the coefficient with furthest to go is from the answer.
function distanceToGo(objective, start) {
  const theta = objective.fromRaw(start);
  return largest(minus(objective.fromRaw(objective.exact(theta)), theta).map(Math.abs)) || 1;
}

// Changes that are likely to bring this method to the answer, the plainest first.
function* likelyChanges(setting) {
  const { method } = setting;
  const objective = objectiveOf(setting);
  if (FAMILIES[method] === "search") yield {};
  if (FAMILIES[method] === "adaptive") {
    const alpha = rounded(distanceToGo(objective, setting.start) / 10, 1);
    yield { alpha };
    yield { alpha: rounded(10 * alpha, 1) };
    if (method === "adagrad") return;
    for (const half_life of [20, 100, 500, 2000]) yield { alpha, half_life };
  }
  if (FAMILIES[method] === "linear") {
    if (method === "gd") yield { alpha: fastRate(objective), momentum: 0 };
    yield { alpha: roundDown(1 / objective.L, 1) };
    const slack = roundDown(Math.min(3 / Math.sqrt(objective.conditionNumber), 0.5));
    yield { alpha: roundDown(0.9 / objective.L), momentum: rounded(1 - slack, 12) };
  }
}

// The first of the candidates that arrives in a short run, or failing that, in a long one.
function firstToArrive(candidates) {
  for (const most of [SHORT_RUN, scene.mostSteps]) {
    for (const candidate of candidates) {
      const found = lengthened(candidate, most);
      if (found) return found;
    }
  }
  return null;
}

function byConjugateGradient(setting) {
  const changes = { method: "conjugate_gradient", scale: true };
  return firstToArrive([consistent({ ...setting, ...changes })]);
}

// A setting with the same cost and start that arrives, or null if none was found.
function remedyFor({ setting, objective }, { verdict }) {
  // In a narrow valley, the steps that a search needs depend on rounding.
  const isUncertain = FAMILIES[setting.method] === "search" && objective.conditionNumber > 100;
  if (verdict === "too few steps" && !setting.batch_size && !isUncertain) {
    const longer = lengthened(setting, 20_000);
    if (longer) return longer;
  }
  const scale = setting.scale || objective.conditionNumber > 100;
  const found = freshStart({ ...setting, ...NO_DECAY, alpha: 1, batch_size: 0, scale });
  const isSearch = found && FAMILIES[found.method] === "search";
  return isSearch ? { ...found, alpha: setting.alpha } : found;
}

// This does not depend on the old rate, so it is found once while rates are being tried.
const freshStart = remembering((base) => {
  const bases = base.scale ? [base] : [base, { ...base, scale: true }];
  const candidates = bases.flatMap((one) =>
    [...likelyChanges(one)].map((changes) => ({ ...one, ...changes })),
  );
  return firstToArrive(candidates) ?? byConjugateGradient(base);
});

// The caller's options, with a rate and a length where they were left out.
function openingSetting() {
  const { given } = scene;
  const base = consistent({
    ...given,
    alpha: given.alpha ?? 0.1,
    steps: given.steps ?? USUAL_STEPS,
  });
  const isOpen = given.steps === null;
  if (given.batch_size) return { ...base, alpha: given.alpha ?? goodRate(base) ?? base.alpha };
  if (given.alpha !== null) return (isOpen && lengthened(base, 20_000)) || base;

  // A gentle rate leaves more to watch, if it arrives within the usual steps.
  const { L } = objectiveOf(base);
  const shares = FAMILIES[base.method] === "linear" ? [0.1, 0.2, 0.5, 1] : [];
  const gentle = shares.map((share) => ({ ...base, alpha: roundDown(share / L, 1) }));
  const arrivesInTime = (candidate) => lengthened(candidate, base.steps);
  const keepsMomentum = scene.momentumGiven || base.momentum > 0;
  const others = [...likelyChanges(base)]
    .map((change) => ({ ...base, ...change }))
    .filter((candidate) => !keepsMomentum || candidate.momentum === base.momentum);
  const bolder = [...gentle.slice(-1), ...others];
  let found = gentle.find(arrivesInTime);
  found ??= isOpen ? firstToArrive(bolder) : bolder.find(arrivesInTime);
  if (isOpen && base.method === "gd" && base.scale && !keepsMomentum) {
    found ??= byConjugateGradient(base);
  }
  return found ?? bolder[0];
}

// The ends of the rate's slider. They are powers of ten, which do not give the limit away.
function rateRange(setting) {
  const objective = objectiveOf(setting);
  const isAdaptive = FAMILIES[setting.method] === "adaptive";
  const top = isAdaptive ? 3 * distanceToGo(objective, zeros(names.length)) : 5 / objective.L;
  const power = Math.ceil(Math.log10(top));
  return [Number(`1e${power - 5}`), Number(`1e${power}`)];
}

// The steps for which rates are tried: all of the run, unless that would be slow.
function trialSteps({ steps, batch_size }) {
  const affordable = 1.5e6 / names.length / (batch_size || names.length);
  return Math.min(steps, roundDown(Math.min(Math.max(affordable, 20), 3000), 1));
}

// Of some round rates whose cost never climbs above the start, the one that arrives first or, if
// none does, that ends lowest. It is null if they all climb.
function goodRate(setting) {
  const objective = objectiveOf(setting);
  const [low, high] = rateRange(setting);
  let rates = roundNumbers(setting.batch_size ? low / 100 : low, high);
  if (FAMILIES[setting.method] === "linear") {
    const most = roundDown(0.9 * rateLimit(objective, setting));
    rates = [...rates.filter((alpha) => alpha < most), fastRate(objective), most];
  }
  let [best, bestScore] = [null, Infinity];
  for (const alpha of rates) {
    const run = runOf({ ...setting, alpha, steps: trialSteps(setting) });
    if (run.diverged || largest(run.excess) > Math.max(run.excess[0], objective.least)) continue;
    const isAway = (theta) => objective.gap(objective.errors(theta)) > AGREEMENT;
    const score =
      run.gap <= AGREEMENT
        ? -1 / (run.thetas.findLastIndex(isAway) + 2)
        : mean(run.excess.slice(Math.floor(0.8 * run.taken)));
    if (score < bestScore) [best, bestScore] = [alpha, score];
  }
  return best;
}
