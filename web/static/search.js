import { address, get, load } from "./api.js";
import { choice, count, el, empty, field, moment, text, tick, zone } from "./dom.js";
import { hitCard, searched } from "./hits.js";

const PAGE = 20;
const GRAMMAR = [
  ['"flood warning"', "a phrase"],
  ["elect*", "any ending"],
  ["modi OR मोदी", "either word, in any script"],
  ["budget NOT cricket", "within one caption"],
  ["strike NEAR/2m railway", "close in time"],
  ["election kind:crawl", "only the ticker"],
];

export async function filterFields(parameters) {
  const { channels } = await get("/channels");
  const time = (name, placeholder) => el("input", { name, placeholder, value: parameters.get(name), size: 12 });
  return [
    field("Channel", choice("channel", [["", "All"], ...channels.map((name) => [name, name])], parameters.get("channel"))),
    field("Since", time("since", "2h, yesterday…")),
    field("Until", time("until", "now")),
    tick("Exact words", "exact", parameters.has("exact")),
  ];
}

export const risingWords = (words) =>
  el(".chips", {}, words.map((one) => el("a.chip", { href: address("/", { q: one.query }) }, one.word ? text(one.word) : el("img", { src: `/api/hits/${one.id}/picture?tight=1`, alt: "A word with no name" }), el("small", {}, `${one.images}`))));

async function timeline(parameters) {
  const { since, until, channels, is_cut: isCut } = await get("/timeline", parameters, { zone });
  if (!channels.length) return null;
  const most = Math.max(1, ...channels.flatMap((one) => one.hits));
  const percent = (seconds) => `${(100 * seconds) / (until - since)}%`;
  const row = ({ channel, hits, gaps }) => {
    const step = (until - since) / hits.length;
    const bar = (number, place) => {
      const [from, to] = [place, place + 1].map((edge) => new Date((since + edge * step) * 1000).toISOString());
      const title = `${count(number, "hit")} from ${moment(from)}`;
      const style = { left: percent(place * step), width: percent(step), height: `${25 + (75 * number) / most}%` };
      const kept = [...parameters].filter(([name]) => ["q", "exact"].includes(name));
      return number > 0 && el("a.bin", { href: address("/", kept, { channel, since: from, until: to }), title, "aria-label": title, tabindex: -1, style });
    };
    const shade = ({ state, start, end }) => el(".gap", { title: `${state}, ${moment(start)} to ${moment(end)}`, style: { left: percent(start - since), width: percent(end - start) } });
    return [text(channel, "span"), el(".track", {}, gaps.map(shade), hits.map(bar)), el("span.note", {}, `${hits.reduce((a, b) => a + b)}`)];
  };
  const legend = el("span", {}, el("i.gap"), "not watched, or in trouble", isCut && " · the newest 2,000 hits");
  return el("section.card.timeline", { "aria-label": "Hits over time" }, channels.map(row), el(".axis", {}, el("span", {}, moment(since, false)), legend, el("span", {}, moment(until, false))));
}

async function results(parameters) {
  const page = Number(parameters.get("page") ?? 1);
  const { hits, more, searched: lines } = await get("/search", parameters, { zone, limit: PAGE, offset: (page - 1) * PAGE });
  const chart = el(".chart");
  load(chart, () => timeline(parameters));
  const others = [...parameters].filter(([name]) => name !== "page");
  const turn = (label, step) => el("a.button", { href: address("/", others, { page: page + step }) }, label);
  const first = (page - 1) * PAGE + 1;
  const bar = el(
    ".bar",
    {},
    el("h2", {}, more || page > 1 ? `Hits ${first} to ${first + hits.length - 1}` : count(hits.length, "hit")),
    el("a.button", { href: address("/alerts", { new: parameters.get("q") }) }, "Alert me"),
    el("a.button", { href: address("/api/export", parameters, { zone }) }, "Download CSV"),
  );
  const list = [bar, el(".card.list", {}, hits.map((hit) => hitCard(hit))), el(".pages", {}, page > 1 && turn("Previous", -1), more && turn("Next", 1))];
  return [chart, hits.length ? list : empty("No hits", "Check below that the period was watched, or try a wider period or a prefix such as elect*."), searched(lines)];
}

async function welcome() {
  const [{ channels }, { words }] = await Promise.all([get("/channels"), get("/rising")]);
  if (!channels.length) return empty("The archive is empty", "Fill it with ", el("code", {}, "newsspot index"), " or ", el("code", {}, "newsspot watch"), ".");
  const example = ([query, meaning]) => el("a", { href: address("/", { q: query }) }, el("code", {}, query), el("span.note", {}, meaning));
  return [words.length > 0 && [el("h2", {}, "Rising on screen"), risingWords(words)], el("h2", {}, "Ways to ask"), el(".examples", {}, GRAMMAR.map(example))];
}

export async function searchView(parameters) {
  const query = parameters.get("q");
  const found = el(".results");
  load(found, () => (query ? results(parameters) : welcome()));
  const box = el("input", { name: "q", type: "search", dir: "auto", value: query, required: true, autofocus: !query, "aria-label": "Search", placeholder: "A word, a name or a phrase, in any script" });
  const order = field("Order", choice("order", [["newest", "Newest"], ["relevance", "Relevance"]], parameters.get("order")));
  return [
    el("h1.hidden", {}, "Search"),
    el("form.ask", { role: "search" }, el(".box", {}, box, el("button.main", {}, "Search")), el(".filters", {}, order, await filterFields(parameters))),
    found,
  ];
}
