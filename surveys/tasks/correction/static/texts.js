// The editor's messages come from the page, which has them in the study's language.
const texts = document.querySelector(".corrector template").content;

export function say(name, values = {}) {
  return texts.querySelector(`[data-say="${name}"]`).textContent.replace(/\{(\w+)\}/g, (_, key) => values[key]);
}
