// Keeps each [data-live] part of a page up to date, and helps with forms. All works without it.
"use strict";

const REFRESH_MS = 3000;
const liveParts = (page = document) => [...page.querySelectorAll("[data-live]")];
const ids = (page) => liveParts(page).map((part) => part.id).join();
// A form's token is new in every answer, which is no change worth showing.
const content = (part) => part.outerHTML.replace(/ name="token" value="\w+"/g, "");
const asServed = new Map();
const remember = () => liveParts().forEach((part) => asServed.set(part.id, content(part)));

async function refresh() {
  // A redirect means that the session has ended, and its target has nothing for this page.
  const response = await fetch(`${location.pathname}?live`, { redirect: "manual" });
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (ids(page) !== ids(document)) {
    // It has become another page, as when results are published.
    document.title = page.title;
    document.head.append(...[...page.querySelectorAll("link[rel=stylesheet]")].filter(isNew));
    document.body.replaceWith(page.body);
    return remember();
  }
  for (const part of liveParts()) {
    const fresh = page.getElementById(part.id);
    if (content(fresh) === asServed.get(part.id) || isInUse(part)) continue;
    asServed.set(part.id, content(fresh));
    replace(part, fresh);
  }
}

const isNew = (sheet) => !document.querySelector(`link[href="${CSS.escape(sheet.getAttribute("href"))}"]`);

function isInUse(part) {
  const edited = [...part.querySelectorAll("input")].some((input) => input.value !== input.defaultValue);
  const selection = getSelection();
  return edited || part.querySelector("input:focus") || (!selection.isCollapsed && selection.containsNode(part, true));
}

// Keeps what the reader had opened, scrolled and focused.
function replace(part, fresh) {
  const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
  const kept = (each) => [each, ...each.querySelectorAll("details, .log, .scroll")];
  const before = kept(part).map(({ tagName, open, scrollTop, scrollLeft }) => ({ tagName, open, scrollTop, scrollLeft }));
  part.replaceWith(fresh);
  kept(fresh).forEach((element, at) => {
    const { tagName, ...state } = before[at] ?? {};
    if (tagName === element.tagName) Object.assign(element, state);
  });
  if (focused) fresh.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

function countDown() {
  for (const element of document.querySelectorAll("[data-until]")) {
    const minutes = (Date.parse(element.dataset.until) - Date.now()) / 60_000;
    const [unit, size] = minutes > 2880 ? ["day", 1440] : minutes > 120 ? ["hour", 60] : ["minute", 1];
    const left = new Intl.RelativeTimeFormat("en").format(Math.floor(minutes / size), unit);
    element.textContent = minutes >= 1 ? `, ${left}` : minutes > 0 ? ", within a minute" : "";
  }
}

async function keepUp() {
  if (!document.hidden) await refresh().catch(() => {}); // the host may be restarting
  countDown();
  if (liveParts().length) setTimeout(keepUp, REFRESH_MS);
}

remember();
countDown();
// An answer to a form has no live parts, so its address is never fetched again.
if (liveParts().length) setTimeout(keepUp, REFRESH_MS);

addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

addEventListener("change", ({ target }) => {
  if (!target.dataset.size) return;
  const tooLarge = target.files[0]?.size > Number(target.dataset.size);
  target.setCustomValidity(tooLarge ? `The limit is ${target.dataset.size / 2 ** 20} MiB.` : "");
  target.reportValidity();
});
