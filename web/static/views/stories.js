import { address, get, load } from "../parts/api.js";
import { frame } from "../parts/cards.js";
import { count, el, empty, emptyArchive, note, text, warning } from "../parts/dom.js";
import { asked, downloadButton, filterForm, periodNote, pinPeriod, scopeFields, searched } from "../parts/filters.js";
import { isSaid } from "../parts/player.js";
import { duration, moment } from "../parts/times.js";

function trend(story) {
  if (!story.minutes_before) return null;
  const before = `after ${duration(60 * story.minutes_before)} in the period before`;
  return story.minutes > story.minutes_before ? el("span.tag.good", {}, `▲ ${before}`) : el("span.tag", {}, `▼ ${before}`);
}

function textRow(one) {
  const facts = [one.at && moment(one.at), isSaid(one) && "said", one.count > 1 && count(one.count, "time")];
  return el("li", {}, el("a", { href: `/hits/${one.id}`, dir: "auto" }, one.text), " ", note(text(one.channel), " · ", facts.filter(Boolean).join(" · ")));
}

function storyCard(story, period) {
  const follow = (query) => address("/", { q: query, since: period.since, until: period.until });
  const counts = [story.passages > 0 && `Shown ${count(story.passages, "time")}`, story.mentions > 0 && `said ${count(story.mentions, "time")}`];
  const first = story.first_at && el("a.note", { href: `/hits/${story.id}` }, "First on ", text(story.first_channel, "strong"), `, ${moment(story.first_at)}`);
  const body = el(
    ".body",
    {},
    text(story.headline, "h2.headline"),
    el(".facts", {}, story.minutes > 0 && el("strong", {}, `${duration(60 * story.minutes)} on screen`), text(story.channels.join(", "), "span.note"), first, trend(story)),
    el(".chips", {}, story.names.map((name) => el("a.chip", { href: follow(`"${name}"`) }, text(name))), story.query && el("a.note", { href: address("/alerts", { new: story.query }) }, "Alert me")),
    el("details", {}, el("summary.note", {}, counts.filter(Boolean).join(", ")), el("ul.texts", {}, story.texts.map(textRow))),
  );
  return el("article.hit.story", {}, frame({ id: story.headline_id, has_snapshot: story.has_snapshot }), body);
}

async function results(parameters) {
  const { stories, period, searched: lines, warning: stale } = await get("/stories", asked(parameters));
  pinPeriod(period);
  const same = { channel: parameters.get("channel") ?? "", ...period };
  const downloads = stories.length > 0 && [
    downloadButton("Download CSV", "/stories", same, { format: "csv" }),
    downloadButton("Download report", "/stories", same, { format: "html" }),
  ];
  const bar = el(".bar", {}, el(".facts", {}, el("h2", {}, "Those that rose most first"), periodNote(period)), downloads);
  const list = el(".card.list", {}, stories.map((story) => storyCard(story, period)));
  return [warning(stale), bar, stories.length ? list : empty("No story in this period", "Check below that it was watched."), searched(lines)];
}

export async function view(parameters) {
  const { channels } = await get("/channels");
  const form = filterForm({}, el(".filters", {}, scopeFields(parameters, channels), el("button.main", {}, "Show")));
  const found = el(".results");
  load(found, async () => (channels.length ? results(parameters) : emptyArchive()));
  return [el("h1", {}, "Stories"), form, found];
}
