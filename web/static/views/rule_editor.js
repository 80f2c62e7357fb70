import { address, get, load, post } from "../parts/api.js";
import { card } from "../parts/cards.js";
import { choice, count, dialog, el, fault, field, note, put, text, tick } from "../parts/dom.js";
import { searched } from "../parts/filters.js";
import { length, zone } from "../parts/times.js";

const EVENTS = [["", "Words on air"], ["story", "A new story"], ["down frozen black", "A channel that is down, frozen or black"]];

async function trial(rule) {
  const answer = await post("/rules/test", { ...rule, name: rule.name || "trial" });
  const rendering = (form) => el("img.rendering", { src: address("/api/rendering", { text: form }), alt: form });
  return [
    el("h3", {}, "How its words are rendered"),
    el(".chips", {}, answer.forms.map(rendering), answer.more_forms > 0 && note(`and ${answer.more_forms} more`)),
    el("h3", {}, `${answer.more ? "At least " : ""}${count(answer.hits.length, "hit")} in the last 24 hours`),
    answer.hits.length > 0 && el(".card.list.compact", {}, answer.hits.slice(0, 5).map((hit) => card(hit, { canPlay: false }))),
    searched(answer.searched),
  ];
}

function ticks(legend, name, offered, chosen, labelOf, ifNone) {
  const names = [...new Set([...offered, ...chosen])];
  const boxes = names.map((one) => tick(labelOf(one), name, chosen.includes(one), one));
  return el("fieldset", {}, el("legend", {}, legend), boxes.length ? boxes : note(ifNone));
}

export async function ruleEditor(rule, onSaved) {
  const { channels, targets, services } = await get("/rules");
  const outcome = el(".outcome");
  const input = (name, value, more) => el("input", { name, value, dir: "auto", ...more });

  const on = (rule.on ?? []).join(" ");
  const events = EVENTS.some(([value]) => value === on) ? EVENTS : [...EVENTS, [on, rule.on.join(", ")]];
  const event = choice("on", events, on);
  const forWords = el(
    "fieldset.editor",
    {},
    field("Query", input("query", rule.query, { required: true, placeholder: 'modi OR "prime minister"' })),
    el(".filters", {}, tick("Stems", "stems", rule.stems), tick("Other languages", "translate", rule.translate)),
    el(
      ".filters",
      {},
      field("Send a report at, in place of each alert", input("schedule", rule.schedule, { placeholder: "Mon..Fri 07:00" })),
      field("Zone", input("zone", rule.zone ?? zone, { placeholder: "UTC" })),
    ),
  );
  const test = el("button", { type: "button", onclick: () => load(outcome, () => trial(entered())) }, "Test");
  const showFields = () => {
    const isForWords = !event.value;
    forWords.disabled = forWords.hidden = test.hidden = !isForWords;
  };
  event.onchange = showFields;
  showFields();

  function entered() {
    const data = new FormData(form);
    const lists = { channels: data.getAll("channels"), targets: data.getAll("targets"), on: event.value.split(" ").filter(Boolean) };
    return { zone: rule.zone ?? zone, ...Object.fromEntries(data), ...lists };
  }

  async function save(submission) {
    submission.preventDefault();
    try {
      // The version lets the server refuse a save from a tab that has not seen another person's edit.
      await post(address("/rules", rule.editable ? { replacing: rule.name, version: rule.version } : {}), entered());
      box.close();
    } catch (error) {
      put(outcome, fault(error));
    }
    onSaved();
  }

  const target = (name) => [text(name), " ", note(services[name] ?? "no longer in the config")];
  const form = el(
    "form.editor",
    { onsubmit: save },
    field("Name", input("name", rule.name, { required: true, maxlength: 100, autofocus: true })),
    field("Fires on", event),
    forWords,
    el(
      ".filters",
      {},
      field("Cooldown", input("cooldown", length(rule.cooldown ?? 600), { size: 6 })),
      field("Digest every", input("digest", length(rule.digest ?? 0), { size: 6 })),
    ),
    ticks("Channels (none ticked means all)", "channels", channels, rule.channels ?? [], text, "There are none yet."),
    ticks("Also send to", "targets", targets, rule.targets ?? [], target, "Addresses are added in the config file."),
    el(".actions", {}, test, rule.editable !== false && el("button.main", {}, "Save")),
  );
  const box = dialog(rule.name ? text(rule.name) : "New rule", form, outcome);
}
