// The controls of an animation.
import { button, slider } from "./controls.js";
import { h } from "./dom.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const SECONDS_A_RUN = 10;
const LEAST_FRAMES_A_SECOND = 2;

/**
 * `show(frame)` draws a frame; `settle({frame, speed})` is told where the player came to rest.
 * Stop goes back to the first frame. The timer ends when `signal` is aborted.
 */
export function player({ length, frame: first, speed: firstSpeed, noun, describe, show, settle, signal }) {
  let [frame, speed, timer] = [first, SPEEDS.includes(firstSpeed) ? firstSpeed : 1, null];

  function goTo(next) {
    frame = Math.max(Math.min(next, length - 1), 0);
    position.set(frame);
    show(frame);
  }

  function refresh() {
    const idle = [[playButton, timer], [pauseButton, !timer], [slower, speed === SPEEDS[0]], [faster, speed === SPEEDS.at(-1)]];
    for (const [control, isIdle] of idle) control.setAttribute("aria-disabled", Boolean(isIdle));
    speedText.textContent = `Speed ×${speed}`;
  }

  function pauseAt(next) {
    timer?.stop();
    timer = null;
    goTo(next);
    refresh();
    settle({ frame, speed });
  }

  function play() {
    if (timer) return;
    let [place, before] = [frame === length - 1 ? 0 : frame, 0];
    goTo(place);
    timer = d3.timer((elapsed) => {
      place += ((elapsed - before) / 1000) * speed * Math.max(length / SECONDS_A_RUN, LEAST_FRAMES_A_SECOND);
      before = elapsed;
      if (place >= length - 1) pauseAt(length - 1);
      else if (Math.floor(place) !== frame) goTo(Math.floor(place));
    });
    refresh();
  }

  function changeSpeed(steps) {
    speed = SPEEDS[SPEEDS.indexOf(speed) + steps] ?? speed;
    refresh();
    settle({ frame, speed });
  }

  const position = slider(noun, { max: length - 1, value: frame, describe, oninput: pauseAt });
  const playButton = button("Play", play, { class: "primary" });
  const pauseButton = button("Pause", () => pauseAt(frame));
  const slower = button("Slower", () => changeSpeed(-1));
  const faster = button("Faster", () => changeSpeed(1));
  const speedText = h("span");
  const step = (text, name, steps) => button(text, () => pauseAt(frame + steps), { "aria-label": `${name} ${noun.toLowerCase()}` });
  signal.addEventListener("abort", () => timer?.stop());
  refresh();
  return h(
    "div",
    { class: "toolbar player" },
    h("div", { class: "buttons" }, playButton, pauseButton, button("Stop", () => pauseAt(0)), step("−", "Previous", -1), step("+", "Next", 1)),
    position,
    h("div", { class: "field" }, speedText, h("div", { class: "buttons" }, slower, faster)),
  );
}
