// The same editor in admin, for the gold standard.
import { Editor, refusedWork, settings } from "./editor.js";

const form = document.getElementById("answers");
let unsaved = false;
const editor = new Editor(() => (unsaved = true));
editor.open(settings.translations[0], (refusedWork(form) ?? settings).operations);
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
form.addEventListener("submit", () => {
  unsaved = false;
  form.elements.work.value = editor.sentence.submission(0);
});
