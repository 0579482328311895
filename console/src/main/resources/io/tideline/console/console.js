"use strict";
// Keeps the parts of a page that are marked data-live up to date, by fetching the page again. Pages work without it.

// A page of records may wait five seconds for a leader, and then read for two.
const PATIENCE_MILLIS = location.pathname === "/records" ? 10000 : 5000;
const NOTICE_MILLIS = 6000;
const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  root.dataset.theme = localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light");
  const toggle = document.getElementById("theme");
  if (toggle) toggle.textContent = root.dataset.theme === "dark" ? "Light" : "Dark";
  document.dispatchEvent(new Event("themed"));
}

// A part that is being copied from waits, and says so. One that tells of health never waits.
function replaceLiveParts(fresh) {
  const selection = getSelection();
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    part.querySelector(":scope > .paused")?.remove();
    if (!next || next.isEqualNode(part)) continue;
    if (part.dataset.live !== "always" && !selection.isCollapsed && selection.containsNode(part, true)) {
      part.append(Object.assign(document.createElement("span"), { className: "paused badge warning", textContent: "Paused while text is selected" }));
      continue;
    }
    const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
    Object.assign(part.dataset, next.dataset);
    part.replaceChildren(...next.childNodes);
    if (focused) part.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("refreshed"));
}

let lastSeen = new Date();

async function fetchPage() {
  try {
    const response = await fetch(document.querySelector("[data-refresh-from]")?.dataset.refreshFrom || location.href, { signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // A node that is starting or overwhelmed answers with a line of text.
    return response.headers.get("content-type").startsWith("text/html") ? page : null;
  } catch {
    return null;
  }
}

async function refresh() {
  if (!document.hidden) {
    const fresh = await fetchPage();
    document.getElementById("last-seen").textContent = lastSeen.toLocaleTimeString();
    document.getElementById("unreachable").hidden = fresh !== null;
    document.body.classList.toggle("stale", fresh === null);
    if (fresh && fresh.body.dataset.page !== document.body.dataset.page) return location.reload();
    if (fresh) {
      lastSeen = new Date();
      replaceLiveParts(fresh);
    }
  }
  setTimeout(refresh, Number(document.body.dataset.refresh));
}

// Neither a reload nor a copied link tells of the action again.
function dismissNotice() {
  const notice = document.getElementById("notice");
  if (!notice) return;
  const address = new URL(location.href);
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
  setTimeout(() => notice.remove(), NOTICE_MILLIS);
}

function goOnScanning() {
  const onward = document.querySelector("[data-goes-on]");
  if (!onward) return;
  const stop = document.getElementById("stop");
  const timer = setTimeout(() => location.replace(onward.href), 100);
  [onward.hidden, stop.hidden] = [true, false];
  stop.addEventListener("click", () => {
    clearTimeout(timer);
    window.stop();
    [onward.hidden, stop.hidden] = [false, true];
  });
}

// A second click must not send a record twice, nor may Back bring up a question that has been answered.
function guard(form) {
  let sent = false;
  form.addEventListener("submit", (event) => (sent ? event.preventDefault() : (sent = true)));
  addEventListener("pageshow", (event) => (event.persisted && "question" in form.dataset ? location.reload() : (sent = false)));
}

// A browser cannot go back to the answer to a POST. So its history gets the form's address, and what was filled in.
function keepInHistory(form) {
  const isDialog = "form" in form.dataset || "question" in form.dataset;
  for (const [name, value] of Object.entries(("form" in form.dataset && history.state) || {})) {
    const input = form.elements.namedItem(name);
    if (input?.type === "checkbox") input.checked = value !== "";
    else if (input) input.value = value;
  }
  const keep = () => history.replaceState(isDialog ? Object.fromEntries(new FormData(form)) : null, "", form.dataset.address);
  keep();
  form.addEventListener("submit", keep);
}

applyTheme();
prefersDark.addEventListener("change", applyTheme);
document.addEventListener("DOMContentLoaded", () => {
  applyTheme();
  document.getElementById("theme").addEventListener("click", () => {
    localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
    applyTheme();
  });
  dismissNotice();
  goOnScanning();
  document.querySelectorAll("form[method=post]").forEach(guard);
  document.querySelectorAll("form[data-address]").forEach(keepInHistory);
  if (Number(document.body.dataset.refresh) > 0) setTimeout(refresh, Number(document.body.dataset.refresh));
});
