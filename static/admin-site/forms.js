"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const isShown = (element) => !element.closest("[hidden]");

function currentValue(control) {
  return control.type === "checkbox" ? (control.checked ? "on" : "off") : control.value;
}

// data-when names a control, and data-is lists the values for which the element is shown ("*": any).
function showRelevantFields() {
  for (const element of all("[data-when]")) {
    const control = element.closest("form").elements[element.dataset.when];
    if (!control) continue;
    const wanted = element.dataset.is.split(" ");
    const met = wanted.includes(currentValue(control)) || (wanted.includes("*") && currentValue(control) !== "");
    const holder = element.closest(".field, .form-row") ?? element;
    holder.hidden = (!met || !isShown(control[0] ?? control)) && !holder.querySelector(".clash");
  }
  for (const card of all("form .card:has(.field)")) {
    card.hidden = all(".field", card).every((field) => field.hidden);
  }
}

// A right answer is picked from options that may be typed, or chosen, elsewhere on the page.
function offeredOptions(picker) {
  const sources = picker.dataset.optionsFrom.split(" ").map((id) => document.getElementById(id));
  const typedCodes = document.getElementById(picker.dataset.codesFrom)?.value.replaceAll("−", "-").match(/-?\d+/g);
  const codes = typedCodes ?? JSON.parse(picker.dataset.codes ?? "[]");
  for (const source of sources.filter((source) => source && !source.closest(".field").hidden)) {
    const listed = source.selectedOptions?.[0]?.dataset.options;
    if (listed) return JSON.parse(listed);
    if (source.tagName === "TEXTAREA" && source.value.trim()) {
      return lines(source.value).map((label, index) => [codes[index] ?? index + 1, label]);
    }
  }
  return JSON.parse(picker.dataset.options ?? "[]");
}

function listOptions() {
  for (const picker of all("[data-options-from]")) {
    const options = offeredOptions(picker);
    if (picker.listed === JSON.stringify(options)) continue;
    picker.listed = JSON.stringify(options);
    picker.ticked ??= new Set(all("input:checked", picker).map((box) => box.value));
    const rows = options.map(([code, text]) => {
      const box = Object.assign(document.createElement("input"), { type: "checkbox", name: picker.dataset.name, value: code });
      box.checked = picker.ticked.has(box.value);
      box.addEventListener("change", () => picker.ticked[box.checked ? "add" : "delete"](box.value));
      const label = document.createElement("label");
      label.append(box, text);
      return label;
    });
    picker.replaceChildren(...rows);
  }
}

function refresh() {
  showRelevantFields();
  listOptions();
}

// A clash may lie in a folded section.
all("details:has(.clash)").forEach((section) => (section.open = true));

let unsaved = all("form .clash").length > 0;

document.addEventListener("input", ({ target }) => {
  const text = target.selectedOptions?.[0]?.dataset.text;
  if (target.dataset.fills && text !== undefined) document.getElementById(target.dataset.fills).value = text;
  unsaved ||= Boolean(target.closest("form[data-guard], form:has([data-guard])"));
  refresh();
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  else unsaved = false;
});

window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

document.addEventListener("click", async ({ target }) => {
  if (target.dataset.addRow) {
    const template = document.getElementById(target.dataset.addRow);
    template.previousElementSibling.append(template.content.cloneNode(true));
    template.previousElementSibling.lastElementChild.querySelector("select").focus();
  } else if ("removeRow" in target.dataset) {
    target.closest("li").remove();
  } else if ("tickAll" in target.dataset) {
    all("[type=checkbox]", target.form).forEach((box) => (box.checked = true));
  } else if (target.dataset.copy) {
    const source = document.getElementById(target.dataset.copy);
    source.select();
    await navigator.clipboard?.writeText(source.value);
    target.label ??= target.textContent;
    target.textContent = navigator.clipboard ? "Copied" : "Selected: now copy it";
    setTimeout(() => (target.textContent = target.label), 2000);
  }
});

refresh();
