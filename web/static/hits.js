// One hit or alert: its picture, its facts, its clip, and the buttons that teach.

import { get, post, remove, trying } from "./api.js";
import { dialog, el, fault, moment, put, text } from "./dom.js";

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const when = (hit) => (hit.page ? `page ${hit.page}` : hit.at ? moment(hit.at) : `at ${clock(hit.start)}`);

export function player(hit) {
  const path = `/hits/${hit.id}/clip`;
  const box = el(".player");
  const explain = () => get(path).then(() => Promise.reject(new Error("This browser cannot play H.264."))).catch((error) => put(box, fault(error)));
  const video = el("video", { src: `/api${path}`, controls: true, autoplay: true, playsinline: true, onerror: explain });
  return put(box, video, el("a.button", { href: `/api${path}`, download: `${hit.id}.mp4` }, "Download clip"));
}

export const picture = (id, alt, path = "hits") => el("img.strip", { src: `/api/${path}/${id}/picture`, alt, loading: "lazy" });

function verdicts(hit, card) {
  const box = el(".verdicts");
  const word = hit.matched ?? hit.keyword.replaceAll('"', "");
  const path = hit.inferred ? "/face-lessons" : "/lessons";
  const say = (isRight) =>
    trying(async () => {
      const { id } = await post(path, { hit: hit.id, word, is_right: isRight });
      card.classList.toggle("rejected", !isRight);
      const undo = el("button.quiet", { onclick: trying(() => remove(`${path}/${id}`).then(ask).then(() => box.firstChild.focus())) }, "Undo");
      put(box, el("span.note", {}, isRight ? "Confirmed" : "Rejected"), undo);
      undo.focus();
    });
  const ask = () => {
    card.classList.remove("rejected");
    return put(box, el("button.quiet", { onclick: say(true) }, "✓ Right"), el("button.quiet", { onclick: say(false) }, "✗ Wrong"));
  };
  return word.endsWith("*") || word === "…" ? null : ask();
}

export function hitCard(hit, { canTeach = true, canPlay = true } = {}) {
  const card = el("article.hit");
  const play = () => dialog([text(hit.channel), ` · ${when(hit)}`], player(hit));
  const shown = hit.has_picture === false ? null : picture(hit.id, hit.caption ?? "A face");
  const isPlayable = shown && canPlay && !hit.page;
  const isOtherForm = hit.matched && !hit.inferred && !hit.keyword.includes(hit.matched);
  return put(
    card,
    el(
      ".facts",
      {},
      hit.alert && el("a.rule", { href: `/alerts/${hit.id}` }, text(hit.alert)),
      text(hit.channel, "strong"),
      el("time", { datetime: hit.at }, when(hit)),
      hit.end - hit.start >= 1 && el("span.note", {}, `${Math.round(hit.end - hit.start)} s on screen`),
      shown && el(`span.note${hit.score < 0.8 ? ".doubt" : ""}`, {}, `score ${hit.score.toFixed(2)}`),
      isOtherForm && el("span.tag", {}, "as ", text(hit.matched)),
      hit.inferred && el("span.tag.doubt", {}, "inferred from a face"),
      hit.held > 0 && el("span.tag", {}, `${hit.held} held`),
      (hit.deliveries ?? []).map(({ target, state }) => el(`span.tag.${state}`, {}, `${target}: ${state}`)),
      canTeach && !hit.alert && verdicts(hit, card),
    ),
    isPlayable ? el("button.play", { onclick: play, title: "Play the clip" }, el("span.arrow", { "aria-label": "Play" }, "▶"), shown) : shown,
    hit.caption && text(hit.caption, "p.caption"),
  );
}

export const searched = (lines) => el("details.searched", { open: lines.length <= 8 }, el("summary", {}, "What was searched"), el("ul", {}, lines.map((line) => el("li", {}, text(line)))));
