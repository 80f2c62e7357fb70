import { address, get, load, post, remove, trying } from "./api.js";
import { el, empty, fault, length, moment, put, text } from "./dom.js";
import { hitCard, player } from "./hits.js";
import { ruleEditor } from "./rule_editor.js";

// The newest alerts, kept current, or those before one.
export function history(limit, before) {
  const node = el(".history");
  let shown;
  const refresh = async () => {
    const { alerts } = await get("/alerts", { limit, before: before ?? "" });
    if (shown === (shown = JSON.stringify(alerts.map((one) => [one.id, one.held, one.deliveries])))) return;
    const older = alerts.length === limit && el(".pages", {}, el("a.button", { href: address("/alerts", { before: alerts.at(-1).number }) }, "Older"));
    put(node, alerts.length ? [el(".card.list", {}, alerts.map((one) => hitCard(one))), older] : empty("No alerts yet", "They appear here as they fire."));
  };
  const tryRefresh = () => refresh().catch((error) => { shown = null; put(node, fault(error)); });
  addEventListener("alerts", tryRefresh);
  setInterval(tryRefresh, 5000);
  tryRefresh();
  return node;
}

function ruleRow(rule, edit, refresh) {
  const act = (label, action) => el("button.quiet", { onclick: trying(async () => { await action(); refresh(); }) }, label);
  const snooze = (label, span) => act(label, () => post("/rules/snooze", { name: rule.name, length: span }));
  const what = rule.query || (rule.keywords ? `${rule.keywords} keywords` : `when a channel is ${rule.on.join(" or ")}`);
  const facts = [rule.channels.join(", ") || "all channels", `cooldown ${length(rule.cooldown)}`, rule.digest && `digest every ${length(rule.digest)}`, rule.stems && "stems", rule.translate && "other languages", rule.targets.join(", ") || "shown here only"];
  return el(
    "article.hit.rule-row",
    {},
    el(".facts", {}, text(rule.name, "strong"), !rule.editable && el("span.tag", {}, "config file"), rule.snoozed_until && el("span.tag.doubt", {}, `snoozed until ${moment(rule.snoozed_until, false)}`)),
    el("p", {}, el("code", {}, what)),
    el("p.note", {}, facts.filter(Boolean).join(" · ")),
    el(
      ".actions",
      {},
      rule.query && el("button.quiet", { onclick: () => edit(rule) }, rule.editable ? "Edit" : "Test"),
      rule.snoozed_until ? snooze("Wake", "0") : [snooze("Snooze 1 h", "1h"), snooze("Snooze 1 day", "1d")],
      rule.editable && act("Delete", () => confirm(`Delete the rule ${rule.name}?`) && remove(address("/rules", { name: rule.name }))),
    ),
  );
}

export function alertsView(parameters) {
  const list = el("");
  const edit = trying((rule) => ruleEditor(rule, refresh));
  const refresh = () =>
    load(list, async () => {
      const { rules, is_running: isRunning } = await get("/rules");
      return [
        !isRunning && el("p.warning", {}, "No channel is being watched, so no rule can fire. Start ", el("code", {}, "newsspot watch"), "."),
        rules.length ? el(".card.list", {}, rules.map((rule) => ruleRow(rule, edit, refresh))) : empty("No rules yet", "A rule tells you when its words are on screen."),
      ];
    });
  refresh();
  if (parameters.has("new")) edit({ query: parameters.get("new"), stems: true, translate: true });
  const bar = el(".bar", {}, el("h1", {}, "Rules"), el("button.main", { onclick: () => edit({}) }, "New rule"));
  return el(".split.even", {}, el("section", {}, bar, list), el("section", {}, el(".bar", {}, el("h1", {}, "History")), history(20, parameters.get("before"))));
}

export async function alertView(id) {
  const alert = await get(`/alerts/${id}`);
  return [el("h1", {}, text(alert.alert), " on ", text(alert.channel)), el(".card.list", {}, hitCard(alert, { canPlay: false })), alert.has_clip && player(alert)];
}
