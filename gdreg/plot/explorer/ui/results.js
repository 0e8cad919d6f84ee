// What is written under the controls: the verdict, the remedy, the call and the table of θ.

function showVerdict({ run, found, pinned, pinnedFound, hidden }) {
  write("after", `Verdict after ${counted(run.taken, "step")}:`);
  write("verdict", found.verdict);
  write("reason", reasonFor(run, found));
  write("call", callOf(run.setting));
  const { classList } = document.body;
  classList.toggle("hiding", hidden);
  classList.toggle("agrees", !hidden && found.verdict === "agrees");
  classList.toggle("diverged", !hidden && found.verdict === "diverged");
  classList.toggle("pinning", !!pinned);
  write("hide", hidden ? "Show answers" : "Hide answers");
  write("pin", pinned ? "Unpin" : "Pin this run");
  if (pinned) {
    write("pinned-setting", differences(pinned.setting, run.setting) || "this run");
    write("pinned-verdict", `: ${pinnedFound.verdict}`);
  }
}

// `remedy` is a setting, or null if none was found.
function showRemedy(run, remedy) {
  const hasArrived = !run.diverged && run.gap <= AGREEMENT;
  byId("remedy").hidden = !remedy;
  byId("no-remedy").hidden = hasArrived || !!remedy;
  if (remedy) write("remedy", `Remedy: ${differences(remedy, run.setting)}`);
}

function showNotes({ setting, family }) {
  const notes = [scene.cost];
  if (family === "linear" && setting.batch_size) {
    notes.push("Past the safe limit, steps on some rows can overshoot.");
  } else if (family === "linear") {
    notes.push(
      "The limit comes from L, the bowl's steepest curvature. With no momentum it is 2/L.",
    );
  }
  if (family !== "search") {
    const steps = counted(trialSteps(setting), "step");
    notes.push(
      `The good rate did best in ${steps}, of round rates whose cost stayed below the start.`,
    );
  }
  if (!problem.X) notes.push("The page does not hold so many rows, so it takes only batch steps.");
  if (!scene.allowsRaw) notes.push("No learning rate suits raw features of this size.");
  write("notes", notes.join(" "));
}

// The first row is J, and the others are θ. Returns what fills in the table for one step.
function showTable({ run, pinned }) {
  const body = byId("thetas");
  if (!body.rows.length) {
    for (const name of ["cost J", ...names]) {
      const row = body.insertRow();
      add(row, "th", { scope: "row" }, name);
      for (const kind of ["now", "pinned", "answer"]) add(row, "td", { class: kind });
    }
  }
  function fill(column, values) {
    values.forEach((value, i) => {
      const cell = body.rows[i].cells[column];
      cell.textContent = written(value, 5);
      cell.title = value;
    });
  }
  const { objective } = run;
  fill(3, [objective.least, ...objective.exact(run.thetas[run.diverged ? 0 : run.taken])]);
  return (step) => {
    write("now", `at step ${grouped(Math.min(step, run.taken))}`);
    fill(1, [costAt(run, step), ...thetaAt(run, step)]);
    if (pinned) fill(2, [costAt(pinned, step), ...thetaAt(pinned, step)]);
  };
}
