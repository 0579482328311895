"use strict";
// Keeps the parts of a page that are marked data-live up to date, by fetching the page again. Pages work without it.

const PATIENCE_MILLIS = 5000;
const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  root.dataset.theme = localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light");
  const toggle = document.getElementById("theme");
  if (toggle) toggle.textContent = root.dataset.theme === "dark" ? "Light" : "Dark";
  document.dispatchEvent(new Event("themed"));
}

// Lays the tokens out as they are. To parse and print them would round long numbers.
function indentJson(text) {
  const tokens = text.match(/"(?:\\.|[^"\\])*"|\{\s*}|\[\s*]|[{}[\],:]|[^\s{}[\],:"]+/g);
  let depth = 0;
  const newLine = () => "\n" + "  ".repeat(Math.min(depth, 16));
  return tokens.map((token) => {
    if (token === "{" || token === "[") return (depth++, token + newLine());
    if (token === "}" || token === "]") return (depth--, newLine() + token);
    if (token === ",") return token + newLine();
    return token === ":" ? ": " : token;
  }).join("");
}

function formatJson(page) {
  for (const value of page.querySelectorAll("[data-json] > .data")) {
    try {
      JSON.parse(value.textContent);
      value.textContent = indentJson(value.textContent);
    } catch {
      value.after(Object.assign(document.createElement("small"), { className: "cut", textContent: "Shown as text, since this is not JSON." }));
    }
  }
}

function replaceLiveParts(fresh) {
  const selection = getSelection();
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    const isBeingCopied = !selection.isCollapsed && selection.containsNode(part, true);
    if (!next || isBeingCopied || next.isEqualNode(part)) continue;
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
    const response = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MILLIS) });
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
      formatJson(fresh);
      replaceLiveParts(fresh);
    }
  }
  setTimeout(refresh, Number(document.body.dataset.refresh));
}

applyTheme();
prefersDark.addEventListener("change", applyTheme);
document.addEventListener("DOMContentLoaded", () => {
  applyTheme();
  formatJson(document);
  document.getElementById("theme").addEventListener("click", () => {
    localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
    applyTheme();
  });
  // A second click must not send a record twice.
  for (const form of document.querySelectorAll("form[method=post]")) {
    let sent = false;
    form.addEventListener("submit", (event) => (sent ? event.preventDefault() : (sent = true)));
    addEventListener("pageshow", () => (sent = false));
  }
  if (Number(document.body.dataset.refresh) > 0) setTimeout(refresh, Number(document.body.dataset.refresh));
});
