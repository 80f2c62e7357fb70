// Choose the view from the address, and announce new alerts on every view.

import { every, get, load } from "./parts/api.js";
import { el, text, toast } from "./parts/dom.js";
import { zoneName } from "./parts/times.js";

const FILES = { "": "search", hits: "hit", api: "reference" };
const [, section, id] = location.pathname.split("/");
const parameters = new URLSearchParams(location.search);

function offerThemes() {
  const root = document.documentElement;
  root.dataset.theme = localStorage.theme ?? "";
  document.getElementById("theme").onclick = () => {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : prefersDark;
    root.dataset.theme = isDark ? "light" : "dark";
    localStorage.theme = root.dataset.theme;
  };
}

function searchOnSlash(event) {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  if (section) location.assign("/");
  else document.querySelector("[name=q]")?.select();
}

async function showView() {
  const link = document.querySelector(`nav a[href="/${section}"]`);
  link?.setAttribute("aria-current", "page");
  document.title = [parameters.get("q"), link?.textContent, "newsspot"].filter(Boolean).join(" · ");
  await load(document.getElementById("view"), async () => {
    const { view } = await import(`./views/${FILES[section] ?? section}.js`);
    return view(parameters, id);
  });
  document.querySelector("[autofocus]")?.focus();
}

function announceAlerts() {
  const listsAlerts = ["live", "alerts"].includes(section);
  let newest;
  every(1, document.body, async () => {
    const isFirst = newest === undefined;
    const { alerts } = await get("/alerts", isFirst ? { limit: 1 } : { after: newest }).catch(() => ({}));
    if (!alerts) return;
    newest = alerts[0]?.number ?? newest ?? 0;
    if (alerts.length) dispatchEvent(new Event("alerts"));
    if (isFirst || listsAlerts) return;
    for (const alert of alerts.filter((one) => !one.is_snoozed)) {
      const title = [text(alert.alert), alert.channel && [" on ", text(alert.channel)]];
      toast(el("a", { href: `/alerts/${alert.id}` }, title), text(alert.caption, "p"));
    }
  });
}

document.getElementById("zone").textContent = `Times in ${zoneName}`;
addEventListener("keydown", searchOnSlash);
offerThemes();
showView();
announceAlerts();
