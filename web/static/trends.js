import { address, get, load } from "./api.js";
import { choice, el, empty, field, moment, svg, text, zone } from "./dom.js";
import { filterFields, risingWords } from "./search.js";

const [WIDTH, HEIGHT, LEFT, TOP] = [420, 130, 34, 8];
const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

// Bars stand only in periods that were watched. The rest stays shaded, and is never drawn as zero.
function chart(channel, rows, queries, { first, last, step, most }) {
  const x = (period) => LEFT + ((Date.parse(period) - first) / (last + step - first)) * (WIDTH - LEFT);
  const slot = (step / (last + step - first)) * (WIDTH - LEFT);
  const width = Math.min((0.8 * slot) / queries.length, 28);
  const ground = (row) => svg("rect", { class: "watched", x: x(row.period), y: TOP, width: slot + 0.3, height: HEIGHT });
  const bar = (row) => {
    const [series, height] = [queries.indexOf(row.query), (HEIGHT * row.per_hour) / most];
    const left = x(row.period) + slot / 2 + (series - queries.length / 2) * width;
    return svg("rect", { class: `series-${series}`, x: left, y: TOP + HEIGHT - height, width, height }, svg("title", {}, `${row.query}, ${moment(row.period, false)}: ${row.appearances} in ${Math.ceil(row.watched_seconds / 60)} min watched`));
  };
  const label = (words, at, y, anchor) => svg("text", { x: at, y, "text-anchor": anchor }, words);
  return el(
    "figure.card",
    {},
    text(channel, "figcaption"),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${TOP + HEIGHT + 20}`, role: "img", "aria-label": `Appearances an hour on ${channel}` },
      svg("rect", { class: "unwatched", x: LEFT, y: TOP, width: WIDTH - LEFT, height: HEIGHT }),
      rows.filter((row) => row.query === queries[0]).map(ground),
      [0, 0.5, 1].map((share) => [svg("path", { d: `M${LEFT} ${TOP + HEIGHT * (1 - share)}H${WIDTH}` }), label(`${Math.round(most * share)}`, LEFT - 6, TOP + HEIGHT * (1 - share) + 4, "end")]),
      rows.filter((row) => row.per_hour).map(bar),
      label(moment(first / 1000, false), LEFT, TOP + HEIGHT + 16, "start"),
      label(moment((last + step) / 1000, false), WIDTH, TOP + HEIGHT + 16, "end"),
    ),
  );
}

async function compared(queries, parameters) {
  const asked = [queries.map((query) => ["q", query]), parameters, { zone }];
  const { tallies, first } = await get("/trends", ...asked);
  if (!tallies.length) return empty("Nothing was watched in this period", "Trends count live channels, and files that were indexed with --start.");
  const extreme = (pick, value) => tallies.map(value).reduce((a, b) => pick(a, b));
  const scale = {
    first: extreme(Math.min, (row) => Date.parse(row.period)),
    last: extreme(Math.max, (row) => Date.parse(row.period)),
    step: parameters.get("by") === "day" ? 864e5 : 36e5,
    most: 2 * Math.ceil(Math.max(1, extreme(Math.max, (row) => row.per_hour ?? 0)) / 2),
  };
  const channels = [...Map.groupBy(tallies, (row) => row.channel)];
  const totals = queries.flatMap((query) =>
    channels.map(([channel, all]) => {
      const rows = all.filter((row) => row.query === query);
      const earliest = first.find((hit) => hit.keyword === query && hit.channel === channel);
      const isFirst = earliest && earliest === first.find((hit) => hit.keyword === query);
      const rate = (3600 * sum(rows, "appearances")) / sum(rows, "watched_seconds");
      const cells = [el("a", { href: address("/", { q: query, channel }) }, text(query)), text(channel), `${sum(rows, "appearances")}`, `${Math.round(sum(rows, "screen_seconds"))} s`, rate.toFixed(1), earliest ? [moment(earliest.at), " ", isFirst && el("span.tag.sent", {}, "first")] : "–"];
      return el("tr", {}, cells.map((cell) => el("td", {}, cell)));
    }),
  );
  const headings = ["Query", "Channel", "Appearances", "On screen", "An hour", "First shown"];
  return [
    el(".bar", {}, el("h2", {}, "Appearances per hour watched"), el(".legend", {}, queries.map((query, series) => el("span", {}, el(`i.series-${series}`), text(query)))), el("a.button", { href: address("/api/trends", ...asked, { format: "csv" }) }, "Download CSV")),
    el(".wall.charts", {}, channels.map(([channel, rows]) => chart(channel, rows, queries, scale))),
    el(".card.scrolls", {}, el("table", {}, el("thead", {}, el("tr", {}, headings.map((name) => el("th", { scope: "col" }, name)))), el("tbody", {}, totals))),
  ];
}

export async function trendsView(parameters) {
  if (!parameters.size) parameters.set("since", "7d");
  const queries = [...new Set((parameters.get("words") ?? "").split(/[,،，]/).map((word) => word.trim()).filter(Boolean))];
  const [found, rising] = [el(".results"), el("")];
  load(found, async () => (queries.length ? compared(queries, parameters) : empty("Compare words across channels", "Type up to six words or queries, with commas between them.")));
  load(rising, async () => {
    const { words } = await get("/rising", { channel: parameters.get("channel") ?? "" });
    return words.length > 0 && [el("h2", {}, "Rising in the last day"), risingWords(words)];
  });
  const box = el("input", { name: "words", dir: "auto", value: parameters.get("words"), required: true, "aria-label": "Words to compare", placeholder: "election, flood, budget" });
  const by = field("By", choice("by", [["hour", "Hour"], ["day", "Day"]], parameters.get("by")));
  return [el("h1.hidden", {}, "Trends"), el("form.ask", {}, el(".box", {}, box, el("button.main", {}, "Compare")), el(".filters", {}, by, await filterFields(parameters))), found, rising];
}
