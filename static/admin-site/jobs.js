"use strict";

// Redraws a job's progress until the job ends. The page then loads again, and starts any download.
{
  const WAIT = 700;

  async function redraw() {
    const shown = document.getElementById("progress");
    const reply = await fetch(shown.dataset.from);
    if (reply.status >= 500) throw new Error(reply.statusText);
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("progress");
    if (!fresh?.dataset.from) {
      sessionStorage.setItem("watched job", location.pathname);
      location.reload();
      return;
    }
    if (!shown.isEqualNode(fresh)) shown.replaceWith(fresh);
    setTimeout(keepUp, WAIT);
  }

  function keepUp() {
    // The server may be restarting.
    redraw().catch(() => setTimeout(keepUp, 4 * WAIT));
  }

  if (document.getElementById("progress")) {
    setTimeout(keepUp, WAIT);
  } else if (sessionStorage.getItem("watched job") === location.pathname) {
    sessionStorage.removeItem("watched job");
    document.getElementById("download")?.click();
  }
}
