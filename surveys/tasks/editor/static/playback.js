// Plays a trial back in admin.
import { element } from "../../element.js";
import { texts } from "./edits.js";

const LONGEST_WAIT = 3000;
const player = document.getElementById("playback");
const [screen, button, slider, speed, now] = [".screen", "button", "input", "select", ".now"].map((part) => player.querySelector(part));
const events = JSON.parse(player.dataset.events);
const states = [...texts(events)];
let timer = null;

function show(index) {
  const { milliseconds, kind, detail, sitting } = events[index];
  const text = states[index];
  slider.value = index;
  if (kind === "edit") {
    const marks = [element("del", {}, detail.removed), element("ins", {}, detail.text)];
    screen.replaceChildren(text.slice(0, detail.at), ...marks, text.slice(detail.at + detail.text.length));
  } else screen.textContent = text;
  const what = { open: "", edit: detail.how }[kind] ?? Object.values(detail).flat().join(", ");
  now.textContent = `${(milliseconds / 1000).toFixed(1)} s · event ${index + 1} of ${events.length} · sitting ${sitting} · ${kind}${what && `: ${what}`}`;
  slider.setAttribute("aria-valuetext", now.textContent);
}

function stop() {
  clearTimeout(timer);
  timer = null;
  button.textContent = "Play";
}

function playFrom(index) {
  show(index);
  if (index === events.length - 1) return stop();
  button.textContent = "Pause";
  const wait = (events[index + 1].milliseconds - events[index].milliseconds) / speed.value;
  timer = setTimeout(() => playFrom(index + 1), Math.min(wait, LONGEST_WAIT));
}

button.addEventListener("click", () => (timer ? stop() : playFrom(slider.value === slider.max ? 0 : slider.valueAsNumber)));
slider.addEventListener("input", () => {
  stop();
  show(slider.valueAsNumber);
});
slider.max = events.length - 1;
show(events.length - 1);
