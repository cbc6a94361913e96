// Only the number box is submitted, so a slider that nobody touched stores nothing.
import { element } from "../../element.js";

// In pixels: how far a finger may stray in a tap, and the width of the thumb.
const TAP = 10;
const THUMB = 26;
// After a flick the page glides on, until it has been still for this many milliseconds. A touch then only stops it.
const STILL = 150;
let swipedAt = -STILL;
let glidedAt = -STILL;
addEventListener("touchmove", (event) => (swipedAt = event.timeStamp));
addEventListener("scroll", ({ timeStamp }) => {
  if (timeStamp - Math.max(swipedAt, glidedAt) < STILL) glidedAt = timeStamp;
});

// The server decides what was typed. This only places the thumb, so anything unusual gives NaN.
function typedNumber(text) {
  const ascii = text.normalize("NFKC").replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16);
  return ascii.trim() ? Number(ascii.replace(/[,٫]/, ".").replace("−", "-")) : Number.NaN;
}

function valueUnder(slider, pointer) {
  const { left, width } = slider.getBoundingClientRect();
  const fromLeft = (pointer.clientX - left - THUMB / 2) / (width - THUMB);
  const share = getComputedStyle(slider).direction === "rtl" ? 1 - fromLeft : fromLeft;
  return Number(slider.min) + share * (slider.max - slider.min);
}

function addSlider(track) {
  const box = track.parentNode.querySelector("input");
  const { min, max, step, mark } = track.dataset;
  const slider = element("input", { type: "range", min, max, step });
  slider.setAttribute("aria-labelledby", box.getAttribute("aria-labelledby"));
  // A browser moves the thumb under any finger, even one that scrolls. While one is down, we move it instead.
  let finger = null;

  const followBox = () => {
    const number = typedNumber(box.value);
    slider.classList.toggle("untouched", Number.isNaN(number));
    slider.value = Number.isNaN(number) ? "" : number;
  };
  const write = (text) => {
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const choose = (value) => {
    slider.value = value; // which rounds it to a step
    write(slider.value.replace(".", mark));
  };

  slider.addEventListener("input", () => (finger ? followBox() : choose(slider.value)));
  // Picking the midpoint moves nothing, so it fires no input event.
  slider.addEventListener("click", () => choose(slider.value));
  slider.addEventListener("keydown", (event) => {
    finger = null;
    if (event.defaultPrevented || (event.key !== " " && event.key !== "Enter")) return;
    event.preventDefault();
    choose(slider.value);
  });

  slider.addEventListener("pointerdown", (event) => {
    const gesture = event.timeStamp - glidedAt < STILL ? "stop" : "tap";
    finger = event.pointerType === "mouse" ? null : { x: event.clientX, y: event.clientY, before: box.value, gesture };
  });
  slider.addEventListener("pointermove", (event) => {
    if (!finger || finger.gesture === "scroll") return;
    const [across, down] = [Math.abs(event.clientX - finger.x), Math.abs(event.clientY - finger.y)];
    if (finger.gesture !== "drag" && Math.hypot(across, down) > TAP) finger.gesture = across > down ? "drag" : "scroll";
    if (finger.gesture === "drag") choose(valueUnder(slider, event));
  });
  slider.addEventListener("pointerup", (event) => {
    if (finger?.gesture === "tap") choose(valueUnder(slider, event));
  });
  // The browser has taken the gesture, to scroll or zoom.
  slider.addEventListener("pointercancel", () => {
    if (!finger) return;
    if (finger.gesture === "drag") write(finger.before);
    finger.gesture = "scroll";
  });
  for (const type of ["touchend", "touchcancel"]) slider.addEventListener(type, () => (finger = null));

  for (const type of ["input", "change"]) box.addEventListener(type, followBox);
  addEventListener("pageshow", followBox);
  followBox();
  track.prepend(slider);
}

document.querySelectorAll(".question.slider .track").forEach(addSlider);
