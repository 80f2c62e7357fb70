import { every, get, load } from "../parts/api.js";
import { card } from "../parts/cards.js";
import { choice, count, el, empty, emptyArchive, fault, field, keyed, put, tick } from "../parts/dom.js";
import { asked, downloadLink, filterForm, pageLinks, pageOf, pastTheLastPage, pinPeriod, scopeFields, searched } from "../parts/filters.js";

const PAGE = 50;
const FEED_SECONDS = 2;
const KINDS = [["", "All"], ["caption", "Standing text"], ["crawl", "Ticker"], ["subtitle", "Subtitles"], ["speech", "Speech"]];

async function inTimeOrder(parameters) {
  const { number, offset } = pageOf(parameters, PAGE);
  const answer = await get("/captions", asked(parameters), { limit: PAGE, offset });
  const { captions, more } = answer;
  const same = new URLSearchParams(answer.parameters);
  if (parameters.has("all")) same.set("all", "true");
  pinPeriod(answer.period);
  if (!captions.length && number > 1) return pastTheLastPage(same);
  if (!captions.length) return [empty("Nothing was read in this period", "Check below that it was watched."), searched(answer.searched)];
  const title = more || number > 1 ? `Passages ${offset + 1} to ${offset + captions.length}` : count(captions.length, "passage");
  const bar = el(".bar", {}, el("h2", {}, title), downloadLink("Download CSV", "/captions", same, { format: "csv" }));
  return [bar, el(".card.list.compact", {}, captions.map((one) => card(one))), pageLinks(same, number, more), searched(answer.searched)];
}

function feed(parameters, isLive) {
  const [list, notice] = [el(".card.list.compact.feed"), el("")];
  const keyOf = (one) => [one.id, one.text, one.has_snapshot, one.repeats, Math.floor((one.end - one.start) / 10)].join();
  const show = keyed(list, keyOf, (one) => card(one));
  const pause = tick("Pause", "pause", false);
  every(FEED_SECONDS, list, async () => {
    if (pause.firstChild.checked || document.hidden) return;
    try {
      const { captions } = await get("/captions", asked(parameters), { limit: 30 });
      show(captions);
      put(notice, !captions.length && empty("Nothing has been read yet", "Passages appear here as they air."));
    } catch (error) {
      put(notice, fault(error));
    }
  });
  const state = isLive ? el("span.tag.good", {}, "● live") : el("span.tag", {}, "no channel is being watched now");
  return [el(".bar", {}, el(".facts", {}, el("h2", {}, "Latest"), state), pause), notice, list];
}

export async function view(parameters) {
  const { channels, is_live: isLive } = await get("/channels");
  if (!parameters.size && isLive) parameters.set("latest", "true");
  const isFeed = parameters.get("latest") === "true";
  const form = filterForm(
    {},
    el(
      ".filters",
      {},
      field("Show", choice("latest", [["false", "In time order"], ["true", "Latest, live"]], `${isFeed}`)),
      field("Kind", choice("kind", KINDS, parameters.get("kind"))),
      scopeFields(parameters, channels),
      tick("Clocks and repeats too", "all", parameters.has("all")),
      el("button.main", {}, "Show"),
    ),
  );
  const found = el(".results");
  if (!channels.length && !isLive) put(found, emptyArchive());
  else if (isFeed) put(found, feed(parameters, isLive));
  else load(found, () => inTimeOrder(parameters));
  return [el("h1", {}, "Captions"), form, found];
}
