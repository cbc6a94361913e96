// Scrolling changes no answer, and an optional answer can be cleared.

// The controls that a browser steps with the wheel, or with the keys that also scroll.
const STEPPED = ".question :is(select, [type=radio], [type=checkbox], [type=range], [type=number])";
const LINE = 40;
// The control or label that was last clicked or tapped, until the keyboard moves on.
let pressed = null;

function scrollDistance({ key, shiftKey }) {
  const screen = innerHeight - 2 * LINE;
  const page = document.documentElement.scrollHeight;
  const space = shiftKey ? -screen : screen;
  return { ArrowDown: LINE, ArrowUp: -LINE, PageDown: screen, PageUp: -screen, End: page, Home: -page, " ": space }[key];
}

// Someone who came by Tab steps with single presses. Someone who clicked wants to move down the page.
function scrollInstead(event) {
  const { key, target } = event;
  if (key === "Tab") pressed = null;
  if (!target.matches?.(STEPPED) || event.altKey) return;
  if (target.type === "number" && (key === "Home" || key === "End")) return;
  const distance = scrollDistance(event);
  if (distance && (pressed?.contains(target) || event.repeat || key.startsWith("Page"))) {
    event.preventDefault();
    scrollBy(0, distance);
  }
}

function leaveToWheel({ target }) {
  if (target === document.activeElement && target.matches(STEPPED)) target.blur();
}

// Without scripts, a radio button with no value does this. A button stays out of the options' arrow keys.
function addClearButton(place) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: place.dataset.name });
  const question = place.closest(".question");
  button.setAttribute("aria-describedby", `${question.id}-text`);
  button.addEventListener("click", () => {
    for (const input of question.querySelectorAll("input[name]")) {
      if (input.type === "radio") input.checked = false;
      else input.value = "";
      for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
    }
  });
  place.replaceChildren(button);
}

addEventListener("pointerdown", ({ target }) => (pressed = target.closest("label") ?? target.closest(STEPPED)));
addEventListener("keydown", scrollInstead, true);
addEventListener("wheel", leaveToWheel, { capture: true, passive: true });
document.querySelectorAll(".question .clear").forEach(addClearButton);
