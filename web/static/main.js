// Choose the view from the address, and announce new alerts on every view.

import { every, get, load } from "./api.js";
import { el, text, toast } from "./dom.js";
import { searchView } from "./search.js";

const later = (file, name) => async (asked) => (await import(`./${file}.js`))[name](asked);
const alertView = later("alerts", "alertView");
const views = {
  "": searchView,
  live: later("live", "liveView"),
  alerts: later("alerts", "alertsView"),
  trends: later("trends", "trendsView"),
  teach: later("teach", "teachView"),
  api: later("reference", "referenceView"),
};
const [, section, id] = location.pathname.split("/");
const parameters = new URLSearchParams(location.search);
const root = document.documentElement;

root.dataset.theme = localStorage.theme ?? "";
document.getElementById("theme").onclick = () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
};

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  if (section) location.assign("/");
  else document.querySelector("[name=q]").select();
});

const link = document.querySelector(`nav a[href="/${section}"]`);
link?.setAttribute("aria-current", "page");
document.title = [parameters.get("q"), link?.textContent, "newsspot"].filter(Boolean).join(" · ");
load(document.getElementById("view"), async () => (id ? alertView(id) : views[section](parameters))).then(() =>
  document.querySelector("[autofocus]")?.focus(),
);

let newest;
every(1, document.body, async () => {
  const { alerts } = await get("/alerts", { after: newest ?? 0, limit: newest === undefined ? 1 : 20 }).catch(() => ({}));
  if (!alerts) return;
  if (alerts.length) dispatchEvent(new Event("alerts"));
  const isNews = newest !== undefined && !["live", "alerts"].includes(section);
  for (const one of isNews ? alerts : []) {
    if (!one.is_snoozed) toast(el("a", { href: `/alerts/${one.id}` }, text(one.alert), " on ", text(one.channel)), text(one.caption, "p"));
  }
  newest = alerts[0]?.number ?? newest ?? 0;
});
