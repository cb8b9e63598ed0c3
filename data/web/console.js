// Keys and live progress. Every page works without them.
"use strict";

const LIVE_EVERY_MS = 2000;

// The next page takes a moment to come, and a second key would decide the same mail again.
let isLeaving = false;
addEventListener("submit", () => (isLeaving = true));
addEventListener("pageshow", () => (isLeaving = false));

// The second click of a double click would land on the next page, and decide a mail unseen.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".decide button")) event.preventDefault();
});

function isTyping(element) {
  return element.matches("input:not([type=checkbox]), select, textarea");
}

function press(element) {
  if (isTyping(element)) return element.focus();
  element.click();
  if (element.matches("summary")) element.parentElement.querySelector("input").focus();
}

function moveInList(step) {
  const rows = [...document.querySelectorAll(".mails a")];
  const place = rows.indexOf(document.activeElement);
  rows[place < 0 ? 0 : place + step]?.focus();
}

addEventListener("keydown", (event) => {
  // AltGr reads as Ctrl and Alt on some systems, and "[" may need it.
  const isChord = (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isChord || event.metaKey || isLeaving) return;
  if (isTyping(event.target)) {
    const endsReason = event.key === "Enter" && event.target.matches(".labels input");
    if (event.key === "Escape" || endsReason) event.target.blur();
    return;
  }
  const element = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (element) {
    event.preventDefault();
    if (!event.repeat) press(element);
  } else if (event.key === "j" || event.key === "k") {
    moveInList(event.key === "j" ? 1 : -1);
  }
});

async function keepFresh(element) {
  for (let shown = ""; ; ) {
    await new Promise((wake) => setTimeout(wake, LIVE_EVERY_MS));
    if (document.hidden) continue;
    const reply = await fetch(element.dataset.live).catch(() => null);
    element.classList.toggle("stale", !reply?.ok);
    if (!reply || reply.status === 401) return;
    const fresh = await reply.text();
    if (reply.ok && fresh !== shown) {
      const links = () => [...element.querySelectorAll("a")];
      const focused = links().indexOf(document.activeElement);
      element.innerHTML = shown = fresh;
      links()[focused]?.focus({ preventScroll: true });
    }
  }
}

document.querySelectorAll("[data-live]").forEach(keepFresh);
