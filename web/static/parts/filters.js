// The form that chooses channels and a period, and the address that holds what it chose.

import { address, save, trying, without } from "./api.js";
import { choice, el, field, text } from "./dom.js";
import { moment, typed, zone } from "./times.js";

const ENDS = ["since", "until"];
const INSTANT = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
const LAST_OFFSET = 10000;

// What the API is asked: the address's parameters, with times that name no zone taken in the browser's.
export const asked = (parameters) => [...without(parameters, "page"), ...(parameters.has("zone") ? [] : [["zone", zone]])];

// Put the instants that typed times stood for into the address, so that it means the same in any zone.
export function pinPeriod(period) {
  const parameters = new URLSearchParams(location.search);
  const wording = { ...history.state };
  for (const end of ENDS.filter((one) => period[one] && parameters.get(one))) {
    if (!INSTANT.test(parameters.get(end))) wording[end] = parameters.get(end);
    parameters.set(end, period[end]);
  }
  history.replaceState(wording, "", address(location.pathname, without(parameters, "zone")));
}

function timeField(label, name, placeholder, parameters) {
  const given = parameters.get(name) ?? "";
  const isInstant = INSTANT.test(given);
  const shown = history.state?.[name] ?? (isInstant ? typed(given) : given);
  const input = el("input", { name, placeholder, value: shown, class: "time", autocomplete: "off" });
  // A wall time is rounded, and comes twice when clocks go back. So one that was not edited keeps its instant.
  if (isInstant && !history.state?.[name]) input.dataset.instant = given;
  return field(label, input);
}

export function scopeFields(parameters, channels) {
  const chosen = parameters.get("channel");
  const names = [...new Set([...channels, ...(chosen ? [chosen] : [])])];
  return [
    field("Channel", choice("channel", [["", "All"], ...names.map((name) => [name, name])], chosen)),
    timeField("Since", "since", "2h, yesterday…", parameters),
    timeField("Until", "until", "now", parameters),
  ];
}

export function filterForm(attributes, ...children) {
  const submit = (event) => {
    event.preventDefault();
    const entered = new URLSearchParams(new FormData(form));
    for (const input of form.querySelectorAll("[data-instant]")) {
      if (input.value === input.defaultValue) entered.set(input.name, input.dataset.instant);
    }
    location.assign(address(location.pathname, entered));
  };
  const form = el("form.ask", { ...attributes, onsubmit: submit }, children);
  return form;
}

export const periodNote = ({ since, until }) => el("span.note", {}, `${moment(since, false)} to ${moment(until, false)}`);

export function pageOf(parameters, size) {
  const number = Number(parameters.get("page") ?? 1);
  if (!Number.isInteger(number) || number < 1) throw new Error("The page in this address is not a number from 1 up.");
  const offset = (number - 1) * size;
  if (offset > LAST_OFFSET) throw new Error(`Pages reach back over ${LAST_OFFSET.toLocaleString()} results. Shorten the period to see older ones.`);
  return { number, offset };
}

// `same` are the parameters with both instants, so that what airs meanwhile does not shift the pages.
export function pageLinks(same, number, hasMore) {
  const turn = (label, page) => el("a.button", { href: address(location.pathname, same, { page }) }, label);
  return el(".pages", {}, number > 1 && turn("Previous", number - 1), hasMore && turn("Next", number + 1));
}

export function pastTheLastPage(same) {
  const first = el("a", { href: address(location.pathname, same) }, "Go to the first page");
  return el(".empty", {}, el("h2", {}, "This page is past the last"), el("p", {}, first));
}

// For a file that streams, whose progress the browser shows itself.
export const downloadLink = (label, path, ...sets) => el("a.button", { href: address(`/api${path}`, ...sets, { zone }) }, label);

// For a file that takes a while to make. The button shows that it is at work, and a refusal does not replace the page.
export function downloadButton(label, path, ...sets) {
  const button = downloadLink(label, path, ...sets);
  button.onclick = trying(async (event) => {
    event.preventDefault();
    if (button.hasAttribute("aria-busy")) return;
    button.setAttribute("aria-busy", "true");
    await save(address(path, ...sets, { zone })).finally(() => button.removeAttribute("aria-busy"));
  });
  return button;
}

export const searched = (lines) =>
  lines.length > 0 &&
  el("details.searched", { open: lines.length <= 8 }, el("summary", {}, "What was searched"), el("ul", {}, lines.map((line) => el("li", {}, text(line)))));
