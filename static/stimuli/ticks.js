// Keeps a list's ticks, in the order that they were made, while its user turns pages and changes filters.
const form = document.querySelector("[data-ticks]");
const boxes = [...form.querySelectorAll("[name=ticked]")];
const place = `ticks:${location.pathname}`;
const untick = form.querySelector("[data-untick]");

const stored = () => new Set(JSON.parse(sessionStorage.getItem(place)));

function show(ticked) {
  sessionStorage.setItem(place, JSON.stringify([...ticked]));
  for (const box of boxes) box.checked = ticked.has(box.value);
  const elsewhere = ticked.size - boxes.filter((box) => box.checked).length;
  const count = `${ticked.size} ticked${elsewhere ? `, ${elsewhere} not on this page` : ""}`;
  form.querySelector("[data-tick-count]").textContent = ticked.size ? count : "";
  untick.hidden = !ticked.size;
}

form.addEventListener("change", ({ target }) => {
  if (!boxes.includes(target)) return;
  const ticked = stored();
  if (target.checked) ticked.add(target.value);
  else ticked.delete(target.value);
  show(ticked);
});
untick.addEventListener("click", () => show(new Set()));
form.addEventListener("formdata", ({ formData }) => {
  // One field, since the server limits their number.
  if (stored().size) formData.set("ticked", [...stored()].join(","));
});
// The ticks are spent once another page has taken them. A refusal leads back here, where they stay.
form.addEventListener("submit", () => {
  const sent = JSON.stringify([...stored()]);
  addEventListener("pagehide", () => {
    sessionStorage.removeItem(place);
    sessionStorage.setItem(`sent-${place}`, sent);
  }, { once: true });
});
addEventListener("pageshow", () => {
  const refused = document.querySelector(".notice.error") && sessionStorage.getItem(`sent-${place}`);
  sessionStorage.removeItem(`sent-${place}`);
  show(refused ? new Set(JSON.parse(refused)) : stored());
});
