// Extras for a page that already works without them.
const form = document.getElementById("answers");

function watchForFlags() {
  const report = form.elements.observed;
  // A page shown again for corrections carries on from its earlier counts.
  let [pastes = 0, focusLosses = 0, altered = 0] = report.value ? report.value.split(",").map(Number) : [];
  const texts = [...document.querySelectorAll("[data-text]")];
  const checkTexts = () => {
    if (texts.some((text) => text.textContent !== text.dataset.text)) altered = 1;
  };
  checkTexts();
  new MutationObserver(checkTexts).observe(document.body, { subtree: true, childList: true, characterData: true });
  addEventListener("paste", () => pastes++);
  addEventListener("blur", () => focusLosses++);
  form.addEventListener("submit", () => {
    report.value = [pastes, focusLosses, altered].map((count) => Math.min(count, 9999)).join();
  });
}

// Only the number box is submitted, so a slider that nobody touched stores nothing.
function addSlider(question) {
  const box = question.querySelector("input");
  const slider = Object.assign(document.createElement("input"), { type: "range", min: box.min, max: box.max, step: box.step });
  slider.setAttribute("aria-labelledby", box.getAttribute("aria-labelledby"));
  const followBox = () => {
    slider.classList.toggle("untouched", box.value === "");
    slider.value = box.value;
  };
  const choose = () => {
    box.value = slider.value;
    followBox();
  };
  // Picking the midpoint moves nothing, so it fires no input event.
  for (const type of ["input", "click", "pointerup"]) slider.addEventListener(type, choose);
  slider.addEventListener("keydown", (event) => {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    choose();
  });
  box.addEventListener("input", followBox);
  followBox();
  question.querySelector(".track").prepend(slider);
}

watchForFlags();
document.querySelectorAll(".question.slider").forEach(addSlider);
// A submitted page is final, so Enter in a box, which also confirms Japanese or Chinese input, must not send it.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[type=text], [type=number]")) event.preventDefault();
});
