import { editor } from "../editor/editor.js";

for (const button of document.querySelectorAll(".restarts button")) {
  button.addEventListener("click", () => editor.replace(0, editor.text.length, button.value, "restart"));
  button.parentElement.hidden = false;
}
