import { get, load, without } from "../parts/api.js";
import { wordChips } from "../parts/cards.js";
import { choice, count, el, empty, emptyArchive, field, note, put, svg, text, tick, warning } from "../parts/dom.js";
import { asked, downloadButton, filterForm, periodNote, pinPeriod, scopeFields, searched } from "../parts/filters.js";
import { day, duration, moment } from "../parts/times.js";

const [WIDTH, HEIGHT, LEFT, TOP] = [420, 130, 34, 8];
const GROUPINGS = [["hour", "Hour"], ["day", "Day"], ["programme", "Programme"]];

// A comma parts two queries, unless it is inside quotes or between digits.
function queriesIn(words) {
  const queries = words.match(/(?:["“”„«»][^"“”„«»]*["“”„«»]?|\d,(?=\d)|[^,،，])+/g) ?? [];
  return [...new Set(queries.map((query) => query.trim()).filter(Boolean))];
}

const largest = (numbers) => numbers.reduce((one, other) => Math.max(one, other), -Infinity);
const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

// Periods that follow one another become one, since a month of hours would take seconds to draw.
function joined(rows) {
  const spans = [];
  for (const { period, until } of rows) {
    if (spans.length && Date.parse(spans.at(-1).until) === Date.parse(period)) spans.at(-1).until = until;
    else spans.push({ period, until });
  }
  return spans;
}

// Bars stand only in periods that were watched. The rest stays shaded, and is never drawn as zero.
function chart(channel, rows, queries, { first, last, most, measure, linkName, label }) {
  const x = (time) => LEFT + ((Date.parse(time) - first) / (last - first)) * (WIDTH - LEFT);
  const ground = (row) => svg("rect", { class: "watched", x: x(row.period), y: TOP, width: x(row.until) - x(row.period) + 0.3, height: HEIGHT });
  const bar = (row) => {
    const slot = x(row.until) - x(row.period);
    const width = Math.max(Math.min((0.8 * slot) / queries.length, 28), 1.5);
    const series = queries.indexOf(row.query);
    const height = Math.max((HEIGHT * row[measure]) / most, 2);
    const left = x(row.period) + slot / 2 + (series - queries.length / 2) * width;
    const watched = row.watched_seconds ? ` in ${duration(row.watched_seconds)} watched` : "";
    const title = `${row.query}, ${label(row.period)}: ${count(row[measure], "hit")}${watched}`;
    const shape = svg("rect", { class: `series-${series}`, x: left, y: TOP + HEIGHT - height, width, height });
    return svg("a", { href: row[linkName], "aria-label": title }, svg("title", {}, title), shape);
  };
  const caption = (words, at, y, anchor) => svg("text", { x: at, y, "text-anchor": anchor }, words);
  const rule = (share) => {
    const y = TOP + HEIGHT * (1 - share);
    return [svg("path", { d: `M${LEFT} ${y}H${WIDTH}` }), caption(`${most * share}`, LEFT - 6, y + 4, "end")];
  };
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${TOP + HEIGHT + 20}`, role: "group", "aria-label": `Hits over time on ${channel}` },
    svg("rect", { class: "unwatched", x: LEFT, y: TOP, width: WIDTH - LEFT, height: HEIGHT }),
    joined(rows.filter((row) => row.query === queries[0])).map(ground),
    [0, 0.5, 1].map(rule),
    rows.filter((row) => row[measure]).map(bar),
    caption(label(first / 1000), LEFT, TOP + HEIGHT + 16, "start"),
    caption(label(last / 1000), WIDTH, TOP + HEIGHT + 16, "end"),
  );
  return el("figure.card", {}, text(channel, "figcaption"), drawing);
}

function charts(title, rows, queries, by, measure, linkName) {
  const scale = {
    first: -largest(rows.map((row) => -Date.parse(row.period))),
    last: largest(rows.map((row) => Date.parse(row.until))),
    most: 2 * Math.ceil(Math.max(1, largest(rows.map((row) => row[measure]))) / 2),
    label: by === "day" ? day : (time) => moment(time, false),
    measure,
    linkName,
  };
  const key = queries.map((query, series) => el("span", {}, el(`i.series-${series}`), text(query)));
  const legend = el(".legend", {}, key, note(el("i.unwatched"), "not watched"));
  const figures = [...Map.groupBy(rows, (row) => row.channel)].map(([channel, some]) => chart(channel, some, queries, scale));
  return [el(".bar.section", {}, el("h2", {}, title), legend), el(".wall.charts", {}, figures)];
}

// On a phone each row becomes a block, and each cell shows its column's name.
function table(columns, rows) {
  const headings = columns.map(([name]) => el("th", { scope: "col" }, name));
  const line = (row) => el("tr", {}, columns.map(([name, cell]) => el("td", { "data-name": name }, cell(row))));
  return el(".card.sheet", {}, el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, rows.map(line))));
}

function countColumns(rows) {
  const linked = (number, href) => (href ? el("a", { href }, number.toLocaleString()) : number.toLocaleString());
  const columns = [
    ["Query", (row) => text(row.query, "strong")],
    ["Channel", (row) => text(row.channel)],
    ["Shown", (row) => linked(row.appearances, row.shown_link)],
    ["On screen", (row) => duration(row.screen_seconds)],
  ];
  if (sum(rows, "mentions")) columns.push(["Said", (row) => linked(row.mentions, row.said_link)]);
  return columns;
}

function totalsTable(totals, first) {
  const firstOnAir = (row) => {
    const ofQuery = first.filter((hit) => hit.keyword === row.query);
    const earliest = ofQuery.find((hit) => hit.channel === row.channel);
    if (!earliest) return "–";
    const isFirst = earliest === ofQuery[0] && ofQuery.length > 1;
    return [el("a", { href: `/hits/${earliest.id}` }, moment(earliest.at)), " ", isFirst && el("span.tag.good", {}, "first")];
  };
  const rate = (row) => row.per_hour?.toFixed(1) ?? "–";
  return table([...countColumns(totals), ["Shown an hour", rate], ["First on air", firstOnAir]], totals);
}

function breakdown(tallies, queries, by) {
  if (by === "programme") {
    const columns = countColumns(tallies).toSpliced(2, 0, ["Programme", (row) => text(row.programme ?? "(no title)")]);
    const rows = tallies.filter((row) => row.appearances || row.mentions);
    return rows.length > 0 && [el("h2", {}, "By programme"), table(columns, rows)];
  }
  const { dated = [], undated = [] } = Object.groupBy(tallies, (row) => (row.period ? "dated" : "undated"));
  const undatedHits = sum(undated, "appearances") + sum(undated, "mentions");
  const wasOnlySaid = sum(dated, "mentions") > 0 && !sum(dated, "appearances");
  return [
    undatedHits > 0 && el("p.warning", {}, `The totals hold ${count(undatedHits, "hit")} in footage with no date, which no chart can show. `, el("code", {}, "newsspot sources set"), " gives a file its start."),
    dated.length > 0 && !wasOnlySaid && charts(`Shown each ${by}`, dated, queries, by, "appearances", "shown_link"),
    sum(dated, "mentions") > 0 && charts(`Said each ${by}`, dated, queries, by, "mentions", "said_link"),
  ];
}

async function compared(queries, parameters) {
  const by = parameters.get("by") || "hour";
  const answer = await get("/trends", queries.map((query) => ["q", query]), without(asked(parameters), "words"));
  const { tallies, totals, first, parameters: same } = answer;
  pinPeriod(answer.period);
  if (!totals.length) return [empty("Nothing was watched in this period", "Try a wider one, or leave Since empty."), searched(answer.searched)];
  const downloads = [downloadButton("Download CSV", "/trends", same, { by, format: "csv" }), downloadButton("Download report", "/report", same)];
  return [el(".bar", {}, el("h2", {}, "Totals"), downloads), totalsTable(totals, first), breakdown(tallies, queries, by), searched(answer.searched)];
}

export async function view(parameters) {
  const { channels } = await get("/channels");
  const queries = queriesIn(parameters.get("words") ?? "");
  const box = el("input", { name: "words", dir: "auto", value: parameters.get("words"), required: true, "aria-label": "Words to compare", placeholder: "election, flood, budget" });
  const form = filterForm(
    {},
    el(".box", {}, box, el("button.main", {}, "Compare")),
    el(".filters", {}, field("By", choice("by", GROUPINGS, parameters.get("by"))), scopeFields(parameters, channels), tick("Exact words", "exact", parameters.has("exact"))),
  );
  const found = el(".results");
  if (!channels.length) put(found, emptyArchive());
  else if (queries.length) load(found, () => compared(queries, parameters));
  else {
    const rising = el(".rising");
    put(found, empty("Compare words across channels", "Type up to six words or queries, with commas between them."), rising);
    load(rising, async () => {
      const { words, period, warning: stale } = await get("/rising", asked(parameters));
      const title = el(".facts.section", {}, el("h2", {}, "Rising"), periodNote(period));
      return [warning(stale), words.length > 0 && [title, wordChips(words)]];
    });
  }
  return [el("h1.hidden", {}, "Trends"), form, found];
}
