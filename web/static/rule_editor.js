import { address, get, load, post } from "./api.js";
import { count, dialog, el, fault, field, length, put, text, tick } from "./dom.js";
import { hitCard, searched } from "./hits.js";

async function trial(rule) {
  const { forms, more_forms: moreForms, hits, more, searched: lines } = await post("/rules/test", { ...rule, name: rule.name || "trial" });
  return [
    el("h3", {}, "How its words are rendered"),
    el(".chips", {}, forms.map((form) => el("img.rendering", { src: address("/api/rendering", { text: form }), alt: form })), moreForms > 0 && el("span.note", {}, `and ${moreForms} more`)),
    el("h3", {}, `${more ? "At least " : ""}${count(hits.length, "hit")} in the last 24 hours`),
    hits.length > 0 && el(".card.list", {}, hits.slice(0, 5).map((hit) => hitCard(hit, { canTeach: false, canPlay: false }))),
    searched(lines),
  ];
}

export async function ruleEditor(rule, onSaved) {
  const [{ channels }, { targets }] = await Promise.all([get("/channels"), get("/rules")]);
  const outcome = el(".outcome");
  const input = (name, value, more) => el("input", { name, value, dir: "auto", ...more });
  const group = (legend, name, names, chosen, none) =>
    el("fieldset", {}, el("legend", {}, legend), names.length ? [...new Set([...names, ...chosen])].map((one) => tick(text(one), name, chosen.includes(one), one)) : el("span.note", {}, none));
  const entered = () => {
    const data = new FormData(form);
    return { ...Object.fromEntries(data), channels: data.getAll("channels"), targets: data.getAll("targets") };
  };
  const save = (event) => {
    event.preventDefault();
    const path = address("/rules", { replacing: rule.editable ? rule.name : "" });
    post(path, entered()).then(() => { box.close(); onSaved(); }, (error) => put(outcome, fault(error)));
  };
  const form = el(
    "form.editor",
    { onsubmit: save },
    field("Name", input("name", rule.name, { required: true, maxlength: 100, autofocus: true })),
    field("Query", input("query", rule.query, { required: true, placeholder: 'modi OR "prime minister"' })),
    el(".filters", {}, field("Cooldown", input("cooldown", length(rule.cooldown ?? 600), { size: 6 })), field("Digest every", input("digest", length(rule.digest ?? 0), { size: 6 })), tick("Stems", "stems", rule.stems), tick("Other languages", "translate", rule.translate)),
    group("Channels (none ticked means all)", "channels", channels, rule.channels ?? [], "There are none yet."),
    group("Also send to", "targets", targets, rule.targets ?? [], "Addresses are added with `notify` in the config file."),
    el(".actions", {}, el("button", { type: "button", onclick: () => load(outcome, () => trial(entered())) }, "Test"), rule.editable !== false && el("button.main", {}, "Save")),
  );
  const box = dialog(rule.name ? text(rule.name) : "New rule", form, outcome);
}
