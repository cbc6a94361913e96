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

watchForFlags();
// A submitted page is final, so Enter in a box, which also confirms Japanese or Chinese input, must not send it.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[type=text], [type=number]")) event.preventDefault();
});
