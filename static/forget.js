// Once a visit is over, nothing of it may stay readable: not in storage, in another tab, or after Back.
const TIME_TO_LEAVE = 10000;
const [, area, secret = ""] = location.pathname.split("/");
const page = document.documentElement;
// The server changes this cookie at a hand-over or a withdrawal.
const cleared = () => String(document.cookie.match(/\bcleared=\w+/g));

function removeKeys(storage, prefix) {
  try {
    const keys = Object.keys(window[storage]).filter((key) => key.startsWith(prefix));
    for (const key of keys) window[storage].removeItem(key);
  } catch {
    // Blocked storage holds nothing.
  }
}

function forgetDrafts() {
  removeKeys("sessionStorage", "trustsurvey");
  removeKeys("localStorage", `trustsurvey ${secret.slice(-8)} `);
}

function watchForHandOver() {
  const expected = cleared();
  let busyUntil = 0;
  // The cookie may come with the very reply that this tab is loading, which must not be interrupted.
  const noteLeaving = () => (busyUntil = Date.now() + TIME_TO_LEAVE);
  const check = () => {
    if (cleared() === expected) return;
    page.hidden = true;
    forgetDrafts();
    // The server knows what this address may show now.
    if (Date.now() > busyUntil) {
      noteLeaving();
      location.replace(location.pathname);
    }
  };
  addEventListener("submit", noteLeaving);
  addEventListener("beforeunload", noteLeaving);
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    busyUntil = 0;
    // Without cookies there is no telling what has happened since.
    if (navigator.cookieEnabled) check();
    else location.replace(location.pathname);
  });
  document.addEventListener("visibilitychange", check);
  // A second window stays visible, and gets no event.
  setInterval(check, 1000);
}

// Someone under way may go Back to such a page, and then return to their draft.
const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
if (document.querySelector("[data-forget]") && !cameBack) forgetDrafts();
// Only a participant's own pages: to load a kiosk's study link again would end someone's turn.
if (area === "p") watchForHandOver();
