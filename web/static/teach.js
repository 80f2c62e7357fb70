import { address, get, load, post, remove, trying } from "./api.js";
import { count, el, empty, moment, text } from "./dom.js";
import { picture } from "./hits.js";

function clusterCard(cluster, refresh) {
  const name = trying(async (event) => {
    event.preventDefault();
    await post("/lessons", { hit: cluster.id, word: event.target.word.value, everywhere: true });
    refresh();
  });
  return el(
    "form.hit",
    { onsubmit: name },
    el("img.strip", { src: `/api/hits/${cluster.id}/picture`, alt: "A word with no name, marked in its caption" }),
    el(
      ".actions",
      {},
      el("input", { name: "word", dir: "auto", required: true, maxlength: 200, "aria-label": "The marked word", placeholder: "The marked word" }),
      el("button", {}, "Name it"),
      el("a.note", { href: address("/", { q: cluster.query }) }, `seen ${count(cluster.images, "time")}`),
    ),
  );
}

function lessonCard(lesson, refresh) {
  const undo = el("button.quiet", { onclick: trying(() => remove(`/lessons/${lesson.id}`).then(refresh)) }, "Undo");
  const verdict = el(`span.tag.${lesson.is_right ? "sent" : "failed"}`, {}, lesson.is_right ? "is" : "is not");
  const where = el("span.note", {}, text(lesson.channel || "all channels"), ` · ${moment(lesson.made, false)}`);
  return el("article.hit", {}, el(".facts", {}, verdict, text(lesson.word, "strong"), where, el(".verdicts", {}, undo)), picture(lesson.id, lesson.word, "lessons"));
}

export function teachView() {
  const [unnamed, taught] = [el(".unnamed"), el(".taught")];
  const list = (node, name, card, none) =>
    load(node, async () => {
      const items = (await get(`/${name}`))[name];
      return items.length ? el(".card.list", {}, items.map((item) => card(item, refresh))) : none;
    });
  function refresh() {
    list(unnamed, "clusters", clusterCard, empty("Every frequent word has a name", "Words that are in no lexicon gather here."));
    list(taught, "lessons", lessonCard, empty("No corrections yet", "Name a word here, or mark a search hit right or wrong."));
  }
  refresh();
  return el(".split.even", {}, el("section", {}, el("h1", {}, "Words without a name"), unnamed), el("section", {}, el("h1", {}, "Corrections"), taught));
}
