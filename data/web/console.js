// Keys, the size of a mail, and live progress. Every page works without them.
"use strict";

const LIVE_EVERY_MS = 2000;
const FRAME_SLACK_PX = 20; // for its border, and a scroll bar under a wide mail
const TALLEST_PX = 8000; // a longer mail scrolls, so that what follows it can be reached
const BLANK_BEYOND_PX = 400;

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
  if (element.matches("summary")) element.parentElement.querySelector("input, select").focus();
}

function moveInList(step) {
  const rows = [...document.querySelectorAll(".mails a")];
  const place = rows.indexOf(document.activeElement);
  rows[place < 0 ? 0 : place + step]?.focus();
}

function onKey(event) {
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
}

addEventListener("keydown", onKey);

function channels(colour) {
  const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g).map(Number);
  return { alpha, light: (red + green + blue) / 3 };
}

// Text that was meant to lie on an image may now be white on white.
function standsOut(element) {
  let ground = { light: 255 };
  for (let under = element; under; under = under.parentElement) {
    const colour = channels(getComputedStyle(under).backgroundColor);
    if (colour.alpha > 0.5) {
      ground = colour;
      break;
    }
  }
  const ink = channels(getComputedStyle(element).color);
  return ink.alpha > 0.2 && Math.abs(ink.light - ground.light) > 24;
}

// How far down the first word or image is that a reader can see; Infinity if there is none.
function firstInSight(mail) {
  const walker = mail.createTreeWalker(mail.body, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  const range = mail.createRange();
  for (let node; (node = walker.nextNode()); ) {
    const isImage = node.nodeName === "IMG";
    if (!isImage && !/[\p{L}\p{N}]/u.test(node.nodeValue ?? "")) continue;
    const element = isImage ? node : node.parentElement;
    range.selectNode(node);
    const box = range.getBoundingClientRect();
    const holder = element.getBoundingClientRect();
    const isShown = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    const hasRoom = Math.min(box.width, box.height, holder.height) > 5 && box.right > 0;
    if (isShown && hasRoom && box.bottom > 0 && (isImage || standsOut(element))) return box.top;
  }
  return Infinity;
}

function fitFrame(frame) {
  const mail = frame.contentDocument;
  frame.style.height = "1px";
  frame.style.height = `${Math.min(mail.documentElement.scrollHeight + FRAME_SLACK_PX, TALLEST_PX)}px`;
  mail.addEventListener("keydown", onKey);
  if (firstInSight(mail) > BLANK_BEYOND_PX) {
    document.getElementById("blank").hidden = false;
    const text = document.querySelector(".content details");
    text.open = true;
    frame.before(text);
  }
}

addEventListener("load", () => document.querySelectorAll("iframe").forEach(fitFrame));

// In a large lab a reply takes long, and the console must be free for other pages most of the time.
async function keepFresh(element) {
  for (let shown = "", pause = element.querySelector(".awaited") ? 0 : LIVE_EVERY_MS; ; ) {
    await new Promise((wake) => setTimeout(wake, pause));
    pause = LIVE_EVERY_MS;
    if (document.hidden) continue;
    const asked = performance.now();
    const fresh = await fetch(element.dataset.live)
      .then((reply) => (reply.ok ? reply.text() : null))
      .catch(() => null);
    element.classList.toggle("stale", fresh === null);
    if (fresh === null) continue;
    pause = Math.max(pause, 10 * (performance.now() - asked));
    if (fresh !== shown) {
      const links = () => [...element.querySelectorAll("a")];
      const focused = links().indexOf(document.activeElement);
      element.innerHTML = shown = fresh;
      links()[focused]?.focus({ preventScroll: true });
    }
  }
}

document.querySelectorAll("[data-live]").forEach(keepFresh);
