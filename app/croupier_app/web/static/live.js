// Keeps each [data-live] part of a page up to date, and helps with forms. All works without it.
"use strict";

const REFRESH_MS = 3000;
const liveParts = () => [...document.querySelectorAll("[data-live]")];
const asServed = new Map(liveParts().map((part) => [part.id, part.outerHTML]));

async function refresh() {
  // A redirect means that the session has ended, and its target has nothing for this page.
  const response = await fetch(`${location.pathname}?live`, { redirect: "manual" });
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of liveParts()) {
    const fresh = page.getElementById(part.id);
    if (!fresh || fresh.outerHTML === asServed.get(part.id)) continue;
    asServed.set(part.id, fresh.outerHTML);
    const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
    part.replaceWith(fresh);
    if (focused) fresh.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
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
