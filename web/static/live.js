import { history } from "./alerts.js";
import { address, every, get } from "./api.js";
import { el, empty, fault, put, text } from "./dom.js";

function tile(name) {
  const [frame, status, captions] = [el("img", { alt: "" }), el(".status"), el("ul.captions")];
  const node = el("article.card.tile", {}, el(".screen", {}, frame), el(".bar", {}, text(name, "h2"), status), captions);
  const update = (one) => {
    const isWell = one.state === "watched";
    const source = address("/api/live/frame", { channel: name, at: one.updated });
    if (one.has_frame && frame.getAttribute("src") !== source) frame.src = source;
    node.classList.toggle("unwell", !isWell);
    put(status, isWell && el("span.note", {}, `lag ${Math.max(one.lag, 0).toFixed(1)} s`), el(`span.tag.${isWell ? "sent" : "failed"}`, {}, isWell ? "● live" : one.state));
    put(captions, (one.reason ? [one.reason] : one.captions.slice(0, 3)).map((line) => text(line, "li")));
  };
  return { node, update };
}

export function liveView() {
  const [wall, notice, tiles] = [el(".wall"), el(""), new Map()];
  every(1, wall, async () => {
    try {
      const { channels } = await get("/live");
      put(notice, !channels.length && empty("No live channel yet", "Channels appear here while ", el("code", {}, "newsspot watch"), " runs on this archive."));
      for (const one of channels) {
        if (!tiles.has(one.channel)) tiles.set(one.channel, tile(one.channel));
        tiles.get(one.channel).update(one);
      }
      if (wall.children.length !== channels.length) put(wall, channels.map((one) => tiles.get(one.channel).node));
    } catch (error) {
      put(notice, fault(error));
    }
    wall.classList.toggle("stale", Boolean(notice.firstChild));
  });
  return el(".split", {}, el("section", {}, el("h1", {}, "Live"), notice, wall), el("aside", {}, el("h2", {}, "Latest alerts"), history(6)));
}
