// Runs before the page is drawn, and tells survey.css whether a task's scripts can run and whether they have.
// A browser that cannot even read this file is not "capable" either.
{
  const root = document.documentElement;
  // The newest things that those scripts use, which came in Chrome 102, Firefox 119 and Safari 15.5.
  const needed = [window.fetch, window.structuredClone, window.HTMLDialogElement, [].at, [].findLast];
  if (needed.every(Boolean) && "inert" in root && "ariaPressed" in root) root.classList.add("capable");
  // The form waits for its scripts, so that no key goes unlogged. This event comes even if one fails to load.
  root.classList.add("starting");
  addEventListener("DOMContentLoaded", () => root.classList.remove("starting"));
  const onError = (event) => {
    if (event.target instanceof HTMLScriptElement) root.classList.remove("capable");
  };
  addEventListener("error", onError, true);
}
