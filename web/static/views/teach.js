import { get, load, post, remove, trying } from "../parts/api.js";
import { strip } from "../parts/cards.js";
import { count, el, empty, emptyArchive, note, put, text, tick, warning } from "../parts/dom.js";
import { moment, when } from "../parts/times.js";

const portrait = (id) => el("img.portrait", { src: `/api/hits/${id}/picture`, alt: "A face", loading: "lazy" });

// Only the card that was named changes, so what has been typed into the others stays.
function clusterCard(cluster, onTaught) {
  const [commonest, ...others] = cluster.spellings;
  const name = trying(async (event) => {
    event.preventDefault();
    const entered = new FormData(form);
    for (const hit of [commonest.id, ...entered.getAll("also")]) {
      await post("/lessons", { hit, word: entered.get("word"), everywhere: true });
    }
    form.nextElementSibling?.querySelector("input").focus();
    form.remove();
    onTaught();
  });
  const input = el("input", { name: "word", dir: "auto", required: true, maxlength: 200, "aria-label": "The marked word", value: commonest.text });
  const body = el(
    ".body",
    {},
    cluster.has_picture && strip(`/api/hits/${cluster.id}/picture`, "A word that no lexicon has, marked in its caption"),
    el(".actions", {}, input, el("button", {}, "Name it"), el("a.note", { href: cluster.link }, `seen ${count(cluster.hits, "time")}`)),
    others.length > 0 && el(".actions", {}, note("The same word was read as"), others.map((one) => tick(text(one.text), "also", false, one.id))),
  );
  const form = el("form.hit", { onsubmit: name }, body);
  return form;
}

function faceCard(face, onTaught) {
  const names = el("span.chips");
  const showNames = (some) => put(names, some.map((name) => el("span.tag.good", {}, text(name))));
  const name = trying(async (event) => {
    event.preventDefault();
    await post("/face-lessons", { hit: face.id, word: input.value });
    showNames([...new Set([...face.names, input.value])]);
    input.value = "";
    onTaught();
  });
  const input = el("input", { name: "word", dir: "auto", required: true, maxlength: 200, "aria-label": "This face's name", placeholder: "Who is this?" });
  showNames(face.names);
  const body = el(
    ".body",
    {},
    el(".facts", {}, text(face.channel, "strong"), note(when(face)), names),
    face.caption && text(face.caption, "p.note"),
    el(".actions", {}, input, el("button", {}, "Name the face")),
  );
  return el("form.hit.face", { onsubmit: name }, portrait(face.id), body);
}

function correctionCard(correction, onUndone) {
  const path = correction.hit ? "/face-lessons" : "/lessons";
  const undo = async () => {
    button.disabled = true;
    await remove(`${path}/${correction.id}`);
    onUndone();
  };
  // After the list has closed up, the second click of a double click would fall on the next correction's button.
  const button = el("button.quiet", { onclick: trying(async (event) => event.detail < 2 && undo()) }, "Undo");
  const verdict = correction.is_right ? el("span.tag.good", {}, "is") : el("span.tag.bad", {}, "is not");
  const where = note(text(correction.channel || "all channels"), correction.made > 0 && ` · ${moment(correction.made, false)}`);
  const subject = correction.hit ? "This face" : correction.shown && text(correction.shown);
  const body = el(
    ".body",
    {},
    el(".facts", {}, subject, verdict, text(correction.word, "strong"), where, el(".verdicts", {}, button)),
    correction.has_picture && strip(`/api/lessons/${correction.id}/picture`, correction.word),
  );
  return el("article.hit", {}, correction.hit && portrait(correction.hit), body);
}

export async function view() {
  const { channels } = await get("/channels");
  const [unnamed, faces, taught] = [el(".unnamed"), el(".faces"), el(".taught")];
  const list = (items, card) => el(".card.list", {}, items.map((item) => card(item, showTaught)));

  function showTaught() {
    load(taught, async () => {
      const answers = await Promise.all([get("/lessons"), get("/face-lessons")]);
      const corrections = answers.flatMap((answer) => answer.lessons).toSorted((one, other) => other.made - one.made);
      const advice = channels.length ? "Name a word here, or mark a search hit right or wrong." : "";
      return corrections.length ? list(corrections, correctionCard) : empty("No corrections yet", advice);
    });
  }

  showTaught();
  load(unnamed, async () => {
    if (!channels.length) return emptyArchive();
    const { clusters, warning: stale } = await get("/clusters");
    if (!clusters.length) return warning(stale) ?? empty("Nothing to name", "Every frequent word is in a lexicon, or has been named.");
    return [warning(stale), el("p.note.help", {}, "Mend any that was misread, and it is then found and quoted by its name."), list(clusters, clusterCard)];
  });
  load(faces, async () => {
    const { faces: newest } = await get("/faces");
    return newest.length > 0 && [el("h1.section", {}, "Newest faces"), list(newest, faceCard)];
  });
  const left = el("section", {}, el("h1", {}, "Words in no lexicon"), unnamed);
  return el(".split.even", {}, left, el("section", {}, el("h1", {}, "Corrections"), taught, faces));
}
