import { address, get, load, without } from "../parts/api.js";
import { card, wordChips } from "../parts/cards.js";
import { choice, count, el, empty, emptyArchive, field, note, text, tick } from "../parts/dom.js";
import { asked, downloadButton, filterForm, pageLinks, pageOf, pastTheLastPage, pinPeriod, scopeFields, searched } from "../parts/filters.js";
import { moment } from "../parts/times.js";

const PAGE = 20;
const GRAMMAR = [
  ['"flood warning"', "a phrase"],
  ["elect*", "any ending"],
  ["modi OR मोदी", "either word, in any script"],
  ["budget NOT cricket", "within one passage"],
  ["strike NEAR/2m railway", "close in time"],
  ["election kind:subtitle", "only what was said"],
];

function track({ channel, hits, links, link, gaps }, { since, until, edges }, most) {
  const percent = (seconds) => `${(100 * seconds) / (until - since)}%`;
  const place = (start, end) => ({ left: `min(${percent(start - since)}, 100% - 6px)`, width: percent(end - start) });
  const bar = (number, bin) => {
    const title = `${count(number, "hit")} on ${channel} from ${moment(edges[bin])}`;
    const style = { ...place(edges[bin], edges[bin + 1]), height: `${25 + (75 * number) / most}%` };
    return number > 0 && el("a.bin", { href: links[bin], title, "aria-label": title, style });
  };
  const shade = ({ state, start, end }) => el(".gap", { title: `${state}, ${moment(start)} to ${moment(end)}`, style: place(start, end) });
  const total = hits.reduce((sum, number) => sum + number);
  const totalLink = total ? el("a.note.total", { href: link, "aria-label": `${count(total, "hit")} on ${channel}` }, `${total}`) : note("0");
  return [text(channel, "span"), el(".track", {}, gaps.map(shade), hits.map(bar)), totalLink];
}

// Tab enters the bars once. The arrow keys then move among them, since there may be hundreds.
function withArrowKeys(chart) {
  const bars = [...chart.querySelectorAll(".bin")];
  for (const bar of bars.slice(1)) bar.tabIndex = -1;
  chart.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    const next = step && bars.includes(event.target) && bars[bars.indexOf(event.target) + step];
    if (!next) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });
  return chart;
}

async function timeline(parameters) {
  const axis = await get("/timeline", asked(parameters));
  if (!axis.channels.length) return null;
  const most = Math.max(1, ...axis.channels.flatMap((one) => one.hits));
  const hasGaps = axis.channels.some((one) => one.gaps.length);
  const omissions = [axis.is_cut && " · only the newest 2,000 hits", axis.has_undated && " · hits with no date are not drawn"];
  const legend = el("span", {}, hasGaps && [el("i.gap"), "not watched, or in trouble"], omissions);
  const ends = el(".axis", {}, el("span", {}, moment(axis.since, false)), legend, el("span", {}, moment(axis.until, false)));
  const rows = axis.channels.map((one) => track(one, axis, most));
  return withArrowKeys(el("section.card.timeline", { "aria-label": "Hits over time" }, rows, ends));
}

// A count's link chooses hits in ways that the form has no field for.
function narrowing(parameters) {
  const ways = [
    { shown: "shown on screen", said: "said" }[parameters.get("only")],
    parameters.get("programme") && `in ${parameters.get("programme")}`,
    parameters.get("by_start") && parameters.get("since") && "that begin in this period",
  ].filter(Boolean);
  return ways.length > 0 && text(ways.join(", "), "span.note");
}

async function results(parameters) {
  const { number, offset } = pageOf(parameters, PAGE);
  const answer = await get("/search", asked(parameters), { limit: PAGE, offset });
  const { hits, more, parameters: same } = answer;
  pinPeriod(answer.period);
  if (!hits.length && number > 1) return pastTheLastPage(same);
  const chart = el(".chart");
  load(chart, () => timeline(new URLSearchParams(location.search)));
  if (!hits.length) {
    const advice = "Check below that the period was watched, or try a wider period or a prefix such as elect*.";
    return [chart, empty("No hits", advice), searched(answer.searched)];
  }
  const title = more || number > 1 ? `Hits ${offset + 1} to ${offset + hits.length}` : count(hits.length, "hit");
  const bar = el(
    ".bar",
    {},
    el(".facts", {}, el("h2", {}, title), narrowing(parameters)),
    el("a.button", { href: address("/alerts", { new: parameters.get("q") }) }, "Alert me"),
    downloadButton("Download CSV", "/export", same),
    downloadButton("Download report", "/report", without(same, "order")),
  );
  const list = el(".card.list", {}, hits.map((hit) => card(hit, { canTeach: true })));
  return [chart, bar, list, pageLinks(same, number, more), searched(answer.searched)];
}

function welcome() {
  const rising = el(".rising");
  load(rising, async () => {
    const { words } = await get("/rising");
    return words.length > 0 && [el("h2", {}, "Rising"), wordChips(words)];
  });
  const example = ([query, meaning]) => el("a", { href: address("/", { q: query }) }, el("code", {}, query), note(meaning));
  return [el("h2", {}, "Ways to ask"), el(".examples", {}, GRAMMAR.map(example)), rising];
}

export async function view(parameters) {
  const query = parameters.get("q");
  const { channels } = await get("/channels");
  const box = el("input", {
    name: "q", type: "search", dir: "auto", value: query, required: true, autofocus: !query,
    "aria-label": "Search", placeholder: "A word, a name or a phrase, in any script",
  });
  const order = field("Order", choice("order", [["", "Newest"], ["relevance", "Relevance"]], parameters.get("order")));
  const form = filterForm(
    { role: "search" },
    el(".box", {}, box, el("button.main", {}, "Search")),
    el(".filters", {}, order, scopeFields(parameters, channels), tick("Exact words", "exact", parameters.has("exact"))),
  );
  const found = el(".results");
  load(found, async () => {
    if (!channels.length) return emptyArchive();
    return query ? results(parameters) : welcome();
  });
  return [el("h1.hidden", {}, "Search"), form, found];
}
