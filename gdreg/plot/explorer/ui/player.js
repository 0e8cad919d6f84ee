// The step's slider and buttons. `current()` gives { step, last }, and `goTo(step)` shows a step.

const frameSteps = (last) => thinnedSteps(last, 40);
let playing = null;

function pause() {
  playing = clearTimeout(playing);
  write("play", "Play");
}

function showPlayer({ step, last }) {
  const [slider, steps] = [byId("frame"), frameSteps(last)];
  slider.max = steps.length - 1;
  slider.value = steps.findLastIndex((one) => one <= step);
  slider.setAttribute("aria-valuetext", `step ${step}`);
  write("step", grouped(step));
  write("length", grouped(last));
}

function connectPlayer(current, goTo) {
  // The first steps are the long ones, so they are shown for longer.
  function play() {
    write("play", "Pause");
    playing = setTimeout(
      () => {
        const { step, last } = current();
        goTo(frameSteps(last).find((one) => one > step) ?? last);
        if (current().step < last) play();
        else pause();
      },
      Math.max(40, 400 - 20 * current().step),
    );
  }
  function stopAt(step) {
    pause();
    goTo(Math.max(0, Math.min(step, current().last)));
  }
  byId("frame").oninput = ({ target }) => stopAt(frameSteps(current().last)[target.value]);
  byId("restart").onclick = () => stopAt(0);
  byId("back").onclick = () => stopAt(current().step - 1);
  byId("forward").onclick = () => stopAt(current().step + 1);
  byId("play").onclick = () => {
    if (playing) return pause();
    if (current().step === current().last) goTo(0);
    play();
  };
}
