// Extras for a page that already works without them. They share one file so that a page takes few requests.
const form = document.getElementById("answers");

// Keeps the field `observed` up to date. It starts from what the field holds, so counts carry on over a reload.
function watchForFlags() {
  const report = form.elements.observed;
  const [pastes = 0, focusLosses = 0, altered = 0] = report.value.split(",").map(Number);
  // In the order that the server reads them.
  const flags = { pastes, focusLosses, altered };
  const set = (name, count) => {
    flags[name] = Math.min(count, 9999);
    report.value = Object.values(flags).join();
  };
  const texts = [...document.querySelectorAll("[data-text]")];
  const checkTexts = () => {
    if (texts.some((text) => text.textContent !== text.dataset.text)) set("altered", 1);
  };
  report.value = Object.values(flags).join();
  checkTexts();
  new MutationObserver(checkTexts).observe(document.body, { subtree: true, childList: true, characterData: true });
  addEventListener("paste", () => set("pastes", flags.pastes + 1));
  addEventListener("blur", () => set("focusLosses", flags.focusLosses + 1));
}

watchForFlags();
// A submitted page is final, so Enter in a box, which also confirms Japanese or Chinese input, must not send it.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[type=text], [type=number]")) event.preventDefault();
});
