// An answer is ticked among options that may be typed, or chosen, elsewhere on the page. Each is a pair of
// the value to post and a label. A tick stays with its label, wherever that moves.

function offeredOptions(picker) {
  const known = new Map(JSON.parse(picker.dataset.known).map(([value, label]) => [label, value]));
  const sources = picker.dataset.sources.split(" ").map((id) => document.getElementById(id));
  for (const source of sources.filter((source) => source && !source.closest(".field").hidden)) {
    const listed = source.selectedOptions?.[0]?.dataset.options;
    if (listed) return JSON.parse(listed);
    if (source.tagName !== "TEXTAREA" || !source.value.trim()) continue;
    const labels = source.value.split("\n").map((line) => line.trim());
    return [...new Set(labels.filter(Boolean))].map((label) => [known.get(label) ?? `as:${label}`, label]);
  }
  return JSON.parse(picker.dataset.options);
}

// A right order is posted as its boxes stand, so the ticked ones come first, in the order of ticking.
function moveBehindTicked(picker, box) {
  const last = [...picker.querySelectorAll("input:checked")].findLast((other) => other !== box);
  if (last) last.parentElement.after(box.parentElement);
  else picker.prepend(box.parentElement);
  box.focus();
}

function rememberTicks(picker, box, label) {
  box.addEventListener("change", () => {
    if (box.checked) picker.ticked.set(label, box.value);
    else picker.ticked.delete(label);
    if ("ordered" in picker.dataset) moveBehindTicked(picker, box);
  });
}

function answerBox(picker, value, label, text) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", name: picker.dataset.name, value });
  box.checked = picker.ticked.has(label);
  box.dataset.label = label;
  rememberTicks(picker, box, label);
  const row = document.createElement("label");
  row.append(box, text);
  return row;
}

function listOptions() {
  for (const picker of document.querySelectorAll(".answers[data-sources]")) {
    const options = offeredOptions(picker);
    const isFirst = !picker.listed;
    if (picker.listed === JSON.stringify(options)) continue;
    picker.listed = JSON.stringify(options);
    if (isFirst) {
      // The server drew these, and can tell apart two options with one label.
      const boxes = [...picker.querySelectorAll("input")];
      picker.ticked = new Map(boxes.filter((box) => box.checked).map((box) => [box.dataset.label, box.value]));
      for (const box of boxes) rememberTicks(picker, box, box.dataset.label);
      if (boxes.length) continue;
    }
    const rows = options.map(([value, label]) => answerBox(picker, value, label, label));
    // A right answer whose line was reworded or removed stays ticked, and saving asks what became of it.
    for (const [label, value] of "keepsTicks" in picker.dataset ? picker.ticked : []) {
      if (!options.some((option) => option[1] === label)) rows.push(answerBox(picker, value, label, `${label} (as it was)`));
    }
    picker.replaceChildren(...rows);
    if ("ordered" in picker.dataset) {
      const rowsOf = (label) => rows.filter((row) => row.firstChild.dataset.label === label);
      picker.prepend(...[...picker.ticked.keys()].flatMap(rowsOf));
    }
  }
}

// On the window, so that fields have been shown or hidden first.
window.addEventListener("input", listOptions);
window.addEventListener("DOMContentLoaded", listOptions);
