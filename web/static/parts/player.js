// A clip, with what was said and shown in it beside it.

import { get } from "./api.js";
import { dialog, el, fault, put, text } from "./dom.js";
import { when } from "./times.js";

export const isSaid = (one) => ["subtitle", "speech"].includes(one.kind);

async function fillTranscript(node, id, video) {
  const { captions } = await get(`/hits/${id}/transcript`);
  const lines = captions.map((caption) => {
    const seek = () => {
      video.currentTime = Math.max(caption.offset, 0);
    };
    return { caption, button: el("button.line", { dir: "auto", onclick: seek }, caption.text) };
  });
  const section = (title, some) => some.length > 0 && [el("h3", {}, title), some.map((line) => line.button)];
  put(node, section("Said", lines.filter((line) => isSaid(line.caption))), section("On screen", lines.filter((line) => !isSaid(line.caption))));
  video.ontimeupdate = () => {
    for (const { caption, button } of lines) {
      const since = video.currentTime - caption.offset;
      button.classList.toggle("current", since >= 0 && since <= caption.end - caption.start);
    }
  };
}

export function player(one) {
  const path = `/hits/${one.id}/clip`;
  const transcript = el(".transcript", { role: "region", "aria-label": "Transcript" });
  const screen = el(".screening");
  const waiting = el("span.note", {}, "Cutting the clip. If its end is still on air, this waits for it.");

  // A video element is not told why its source was refused, so the reason is asked for again.
  const explain = async () => {
    const error = await get(path).then(() => new Error("This browser cannot play H.264."), (refusal) => refusal);
    put(screen, fault(error));
  };
  const poster = one.has_snapshot && `/api/hits/${one.id}/snapshot`;
  const video = el("video", { src: `/api${path}`, poster, controls: true, autoplay: true, playsinline: true, onerror: explain });
  const showTranscript = () => fillTranscript(transcript, one.id, video).catch((error) => put(transcript, fault(error)));
  video.addEventListener("loadedmetadata", () => {
    waiting.remove();
    showTranscript(); // again, with what has aired meanwhile
  });
  showTranscript();

  const download = el("a.button", { href: `/api${path}`, download: `${one.id}.mp4` }, "Download clip");
  put(screen, video, el(".actions", {}, download, waiting));
  return el(".player", {}, screen, transcript);
}

export function play(one) {
  const link = el("a.note", { href: one.alert ? `/alerts/${one.id}` : `/hits/${one.id}` }, when(one));
  dialog([text(one.channel), " ", link], player(one));
}
