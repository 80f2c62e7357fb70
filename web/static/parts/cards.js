// One hit, caption or alert: its pictures, its facts, and the buttons that teach.

import { post, remove, trying } from "./api.js";
import { count, el, note, put, text } from "./dom.js";
import { isSaid, play } from "./player.js";
import { duration, moment, when } from "./times.js";

const KINDS = { crawl: "ticker", subtitle: "subtitles", speech: "speech" };
const PHONE_STRIP_WIDTH = 420;

// A long line is cropped round its word on a phone, and scrolls where it still does not fit. It never shrinks to a smear.
export function strip(source, alt) {
  const cropped = el("source", { media: "(max-width: 800px)", srcset: `${source}?width=${PHONE_STRIP_WIDTH}` });
  return el(".strip", {}, el("picture", {}, cropped, el("img", { src: `${source}?width=1000`, alt, loading: "lazy" })));
}

export function frame(one, canPlay = true) {
  const picture = one.has_snapshot && el("img", { src: `/api/hits/${one.id}/snapshot`, alt: "The screen at that moment", loading: "lazy" });
  if (!one.has_clip || !canPlay) return picture && el(".frame", {}, picture);
  const attributes = { onclick: () => play(one), title: "Play the clip", "aria-label": "Play the clip" };
  return el(`button.frame.play${picture ? "" : ".bare"}`, attributes, picture, el("span.arrow", {}, "▶"));
}

function verdicts(hit, card) {
  const path = hit.inferred ? "/face-lessons" : "/lessons";
  const term = hit.term ?? hit.keyword.replaceAll('"', "");
  const outcome = el("span.outcome");
  const button = (label, word, isRight) => el("button.quiet", { onclick: trying(() => say(word, isRight)) }, label);
  // Wrong denies what was asked for: denying the form that was matched would take away that form's own hits.
  const form = hit.matched ?? term;
  const buttons = [!form.endsWith("*") && button("✓ Right", form, true), button("✗ Wrong", term, false)].filter(Boolean);

  // The buttons stay where they are, so the second click of a double click does nothing.
  function show(correction) {
    for (const one of buttons) one.disabled = Boolean(correction);
    card.classList.toggle("rejected", correction?.is_right === false);
    if (!correction) return put(outcome);
    const undo = async () => {
      await remove(`${path}/${correction.id}`);
      show(null);
      buttons[0].focus();
    };
    const tag = correction.is_right ? el("span.tag.good", {}, "Confirmed") : el("span.tag.bad", {}, "Rejected");
    return put(outcome, tag, el("button.quiet", { onclick: trying(undo) }, "Undo"));
  }

  async function say(word, isRight) {
    for (const one of buttons) one.disabled = true;
    try {
      const { id } = await post(path, { hit: hit.id, word, is_right: isRight });
      show({ id, is_right: isRight }).lastChild.focus();
    } catch (error) {
      show(null);
      throw error;
    }
  }

  show(hit.correction);
  return el(".verdicts", {}, outcome, buttons);
}

function delivery({ target, status, tries, reason, next_try: nextTry }) {
  const facts = [tries > (status === "sent" ? 1 : 0) && `${tries} ${tries === 1 ? "try" : "tries"}`, status !== "sent" && reason, nextTry && `next at ${moment(nextTry)}`];
  const tone = { sent: "good", failed: "bad", failing: "bad", dropped: "bad", unaddressed: "bad" }[status] ?? "doubt";
  return el("p.delivery", {}, el(`span.tag.${tone}`, {}, text(target), `: ${status}`), " ", note(facts.filter(Boolean).join(" · ")));
}

function facts(one) {
  const seconds = one.end - one.start;
  const isOtherForm = one.matched && !one.inferred && !one.keyword.toLowerCase().includes(one.matched.toLowerCase());
  const isScored = one.score !== undefined && (one.cause ?? "hit") === "hit";
  return [
    one.alert && el("a.rule", { href: `/alerts/${one.id}` }, text(one.alert)),
    text(one.channel, "strong"),
    el("time", { datetime: one.at }, when(one)),
    one.programme && text(one.programme, "span.note"),
    KINDS[one.kind] && el(`span.tag${isSaid(one) ? ".spoken" : ""}`, {}, KINDS[one.kind]),
    seconds >= 1 && !isSaid(one) && note(one.cause === "trouble" ? `for ${duration(seconds)}` : `${duration(seconds)} on screen`),
    isScored && one.score < 0.995 && el(`span.note${one.score < 0.8 ? ".doubt" : ""}`, {}, `score ${one.score.toFixed(2)}`),
    isOtherForm && el("span.tag", {}, "as ", text(one.matched)),
    (one.terms ?? []).map((term) => el("span.tag", {}, text(term))),
    one.inferred && el("span.tag.doubt", {}, "inferred from a face"),
    one.repeats > 0 && note(count(one.repeats, "repeat")),
    one.held > 0 && el("span.tag", {}, `${one.held} held`),
  ];
}

export function card(one, { canTeach = false, canPlay = true } = {}) {
  const node = el("article.hit");
  const words = one.quote?.map(([part, isMarked]) => (isMarked ? el("mark", {}, part) : part)) ?? one.text ?? one.caption;
  const hasWords = Boolean(one.text ?? one.caption);
  const body = el(
    ".body",
    {},
    el(".head", {}, el(".facts", {}, facts(one)), canTeach && verdicts(one, node)),
    hasWords && text(words, "p.caption"),
    one.has_picture && strip(`/api/hits/${one.id}/picture`, one.inferred ? "The face" : "As it was shown"),
    (one.deliveries ?? []).map(delivery),
  );
  return put(node, frame(one, canPlay), body);
}

export const wordChips = (words) =>
  el(".chips", {}, words.map((one) => el("a.chip", { href: one.link }, text(one.word), el("small", {}, `${one.hits}`))));
