import { address, every, get } from "../parts/api.js";
import { el, empty, fault, keyed, note, put, text } from "../parts/dom.js";
import { alertHistory } from "./alerts.js";

function tile(name) {
  const [frame, status, captions] = [el("img", { alt: "" }), el(".status"), el("ul.captions")];
  const title = el("h2", {}, el("a", { href: address("/captions", { channel: name, latest: "true" }), title: "Read its captions" }, text(name)));
  const node = el("article.card.tile", {}, el(".screen", {}, frame), el(".bar", {}, title, status), captions);
  const update = (one) => {
    const isWell = one.state === "watched";
    const source = address("/api/live/frame", { channel: name, at: one.updated });
    if (one.has_frame && frame.getAttribute("src") !== source) frame.src = source;
    node.classList.toggle("unwell", !isWell);
    const state = isWell ? el("span.tag.good", {}, "● live") : el("span.tag.bad", {}, one.state);
    put(status, one.programme && text(one.programme, "span.note"), isWell && note(`lag ${Math.max(one.lag, 0).toFixed(1)} s`), state);
    const lines = one.reason ? [one.reason] : one.captions.slice(0, 2); // the headline comes first
    put(captions, lines.map((line) => text(line, "li")));
  };
  return { node, update };
}

export async function view() {
  const [wall, notice] = [el(".wall"), el("")];
  const tiles = new Map();
  const show = keyed(wall, (one) => one.channel, (one) => tiles.get(one.channel).node);
  every(1, wall, async () => {
    try {
      const { channels } = await get("/live");
      for (const one of channels) {
        if (!tiles.has(one.channel)) tiles.set(one.channel, tile(one.channel));
        tiles.get(one.channel).update(one);
      }
      show(channels);
      put(notice, !channels.length && empty("No live channel yet", "Channels appear here while ", el("code", {}, "newsspot watch"), " runs on this archive."));
    } catch (error) {
      put(notice, fault(error));
    }
    wall.classList.toggle("stale", Boolean(notice.firstChild));
  });
  const alerts = el("aside", {}, el("h2", {}, "Latest alerts"), alertHistory(6));
  return el(".split", {}, el("section", {}, el("h1", {}, "Live"), notice, wall), alerts);
}
