// The state of the page, and what happens when it changes.

const opening = openingSetting();
const isInline = location.protocol === "about:"; // in a notebook, which has no address to use
let view = viewAt(location.hash, opening);
const shown = {}; // the view, with its runs and their verdicts
let stepDrawers = [];
let [remedy, good, adviceTimer, addressTimer] = [];

const position = () => ({ step: view.step, last: view.setting.steps });
const rememberedGoodRate = remembering((setting) => goodRate(setting));

function show(changes) {
  view = { ...view, ...changes };
  const { setting, pinned, hidden } = view;
  if (shown.run?.setting !== setting) {
    shown.run = runOf(setting);
    shown.found = judge(shown.run);
    // The advice takes many trial runs, so it waits until the controls are at rest.
    clearTimeout(adviceTimer);
    adviceTimer = setTimeout(advise, 100);
    byId("results").setAttribute("aria-busy", true);
  }
  if (shown.pinned?.setting !== pinned) {
    shown.pinned = pinned && runOf(pinned);
    shown.pinnedFound = pinned && judge(shown.pinned);
  }
  shown.hidden = hidden;
  showSetting(setting);
  showLimit(shown.run);
  showVerdict(shown);
  showNotes(shown.run);
  drawPanels();
  goTo(Math.min(view.step, setting.steps));
}

function drawPanels() {
  const panels = { data: dataPanel, contours: contourPanel, costs: costPanel };
  const visible = Object.keys(panels).filter((id) => byId(id).offsetWidth);
  stepDrawers = [showTable(shown), ...visible.map((id) => panels[id](byId(id), shown, moveStart))];
}

function drawStep() {
  for (const draw of stepDrawers) draw(view.step);
  showPlayer(position());
}

function goTo(step) {
  view.step = step;
  drawStep();
  // Browsers allow an address only a few changes a second.
  addressTimer ??= setTimeout(writeAddress, 250);
}

function writeAddress() {
  addressTimer = clearTimeout(addressTimer);
  const address = addressOf(view, opening);
  if (!isInline && address !== (location.hash || "#")) history.replaceState(null, "", address);
}

function advise() {
  adviceTimer = clearTimeout(adviceTimer);
  const { run, found } = shown;
  remedy = run.diverged || run.gap > AGREEMENT ? remedyFor(run, found) : null;
  good = run.family === "search" ? null : rememberedGoodRate({ ...run.setting, alpha: 1 });
  showRemedy(run, remedy);
  showMark("good", "good", good, run.setting);
  byId("results").removeAttribute("aria-busy");
}

// A run that was shown at its end still is, however long it now is.
function change(changes) {
  const wanted = { ...view.setting, ...changes };
  const setting = consistent(wanted);
  const atEnd = view.step > 0 && view.step === view.setting.steps;
  show({ setting, step: atEnd ? setting.steps : view.step });
  if (setting.steps < wanted.steps) {
    write(
      "fault",
      `With batches this large, the page takes ${counted(setting.steps, "step")} at most.`,
    );
  }
}

function moveStart(start = view.setting.start) {
  pause();
  show({ setting: { ...view.setting, start }, step: 0 });
}

connectControls(() => view.setting, change);
connectPlayer(position, goTo);
byId("pin").onclick = () => show({ pinned: view.pinned ? null : view.setting });
byId("hide").onclick = () => show({ hidden: !view.hidden });
byId("good").onclick = () => {
  if (adviceTimer) advise();
  if (good) change({ alpha: good });
};
byId("remedy").onclick = () => {
  if (adviceTimer) advise();
  if (!remedy) return;
  pause();
  show({ setting: remedy, step: remedy.steps });
  advise();
  byId("heading").focus({ preventScroll: true }); // the button has gone
};
for (const tab of radios("panel")) {
  tab.onchange = () => {
    byId("panels").dataset.shown = tab.value;
    show({});
  };
}
addEventListener("hashchange", ({ newURL }) => show(viewAt(new URL(newURL).hash, opening)));
// So that a reload or a copied address has the very last change.
addEventListener("click", writeAddress);
addEventListener("keyup", writeAddress);

byId("waiting").remove();
document.querySelector("main").hidden = false;
document.documentElement.classList.toggle("inline", isInline);
showMore(view.setting.method !== "gd" || view.setting.ridge > 0 || view.setting.half_life > 0);
show({});
advise();

new ResizeObserver(() => {
  drawPanels();
  drawStep();
}).observe(byId("panels"));

// In a notebook, the frame around the page takes the page's height.
if (window.frameElement && isInline) {
  const fit = () => (window.frameElement.style.height = `${document.body.offsetHeight + 2}px`);
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(document.body);
}
