// The scene is what Python says of the data: see scene.py. Every run is made from it.

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

const byId = (id) => document.getElementById(id);
const write = (id, text) => (byId(id).textContent = text);
const scene = await unpack(byId("scene").textContent);
const { problem, names } = scene;
if (problem.X) problem.orderOf = rowOrders(problem.m, problem.generator);

// A function that keeps its last few answers.
function remembering(compute) {
  const answers = new Map();
  return (...values) => {
    const key = JSON.stringify(values);
    if (!answers.has(key)) answers.set(key, compute(...values));
    if (answers.size > 6) answers.delete(answers.keys().next().value);
    return answers.get(key);
  };
}

const objectiveFor = remembering((scale, ridge) => makeObjective(problem, scale, ridge));
const objectiveOf = (setting) => objectiveFor(setting.scale, setting.ridge);
const runOf = (setting) => makeRun(objectiveOf(setting), setting);
