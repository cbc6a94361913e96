"use strict";

// Redraws the [data-live] parts that have changed. A slow reply lengthens the wait, which spares the server.
{
  const USUAL_WAIT = 5000;
  const WAIT_FOR_A_MISSING_FIGURE = 1000;
  const WAIT_PER_REPLY_TIME = 30;

  async function redraw() {
    const reply = await fetch(location.href, { redirect: "error" });
    if (!reply.ok) throw new Error(reply.statusText);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const changed = [...document.querySelectorAll("[data-live]")]
      .map((part) => [part, page.getElementById(part.id)])
      .filter(([part, fresh]) => !part.isEqualNode(fresh));
    for (const [part, fresh] of changed) {
      document.adoptNode(fresh);
      await Promise.allSettled([...fresh.querySelectorAll("img")].map((image) => image.decode()));
      const scrolled = part.querySelector(".scrolls")?.scrollLeft;
      const hadFocus = part.contains(document.activeElement);
      part.replaceWith(fresh);
      fresh.querySelector(".scrolls")?.scrollTo(scrolled, 0);
      if (hadFocus) fresh.querySelector(".scrolls")?.focus({ preventScroll: true });
    }
  }

  function shortestWait() {
    return document.querySelector("[data-awaited]") ? WAIT_FOR_A_MISSING_FIGURE : USUAL_WAIT;
  }

  async function keepUp() {
    const start = performance.now();
    if (!document.hidden) {
      await redraw().catch(() => (document.getElementById("updated").textContent = "Not updating: reload the page"));
    }
    setTimeout(keepUp, Math.max(shortestWait(), WAIT_PER_REPLY_TIME * (performance.now() - start)));
  }

  setTimeout(keepUp, shortestWait());
}
