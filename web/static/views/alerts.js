import { address, every, get, load, post, remove, trying } from "../parts/api.js";
import { card } from "../parts/cards.js";
import { count, el, empty, fault, keyed, put, text } from "../parts/dom.js";
import { player } from "../parts/player.js";
import { duration, moment } from "../parts/times.js";
import { ruleEditor } from "./rule_editor.js";

// The newest alerts, kept current, or those before one.
export function alertHistory(limit, before) {
  const [list, notice] = [el(".card.list.compact"), el("")];
  const node = el(".history", {}, list, notice);
  const keyOf = (one) => JSON.stringify([one.id, one.held, one.caption, one.has_snapshot, one.deliveries.map(({ status, tries }) => [status, tries])]);
  const show = keyed(list, keyOf, (one) => card(one));
  const refresh = async () => {
    try {
      const { alerts } = await get("/alerts", { limit, before: before ?? "" });
      show(alerts);
      const older = alerts.length === limit && el("a.button", { href: address("/alerts", { before: alerts.at(-1).number }) }, "Older");
      const none = before ? empty("No older alerts") : empty("No alerts yet", "They appear here as they fire.");
      put(notice, alerts.length ? el(".pages", {}, older) : none);
    } catch (error) {
      put(notice, fault(error));
    }
  };
  addEventListener("alerts", refresh);
  every(5, node, refresh);
  return node;
}

function condition(rule) {
  if (rule.query) return el("code", {}, rule.query);
  if (rule.keywords) return count(rule.keywords, "keyword");
  const troubles = rule.on.filter((event) => event !== "story");
  return [rule.on.includes("story") && "A new story", troubles.length > 0 && `A channel is ${troubles.join(" or ")}`].filter(Boolean).join(". ");
}

function settings(rule) {
  const facts = [
    rule.channels.join(", ") || "all channels",
    rule.schedule ? `a report at ${rule.schedule} ${rule.zone || "UTC"}` : `cooldown ${duration(rule.cooldown)}`,
    rule.next_report && `next on ${moment(rule.next_report, false)}`,
    rule.digest && `digest every ${duration(rule.digest)}`,
    rule.stems && "stems",
    rule.translate && "other languages",
    rule.targets.length ? `to ${rule.targets.join(", ")}` : "shown here only",
  ];
  return facts.filter(Boolean).join(" · ");
}

function ruleRow(rule, edit, refresh) {
  const button = (label, action) => {
    const act = async () => {
      await action();
      refresh();
    };
    return el("button.quiet", { onclick: trying(act) }, label);
  };
  const snooze = (label, length) => button(label, () => post("/rules/snooze", { name: rule.name, length }));
  const discard = () => confirm(`Delete the rule ${rule.name}?`) && remove(address("/rules", { name: rule.name }));
  const body = el(
    ".body",
    {},
    el(
      ".facts",
      {},
      text(rule.name, "strong"),
      !rule.editable && el("span.tag", {}, "config file"),
      rule.snoozed_until && el("span.tag.doubt", {}, `snoozed until ${moment(rule.snoozed_until, false)}`),
    ),
    el("p", {}, condition(rule)),
    el("p.note", {}, settings(rule)),
    rule.missing_targets.length > 0 && el("p.fault", {}, `Nothing reaches ${rule.missing_targets.join(", ")}: the config has no address of that name.`),
    el(
      ".actions",
      {},
      (rule.editable || rule.query) && el("button.quiet", { onclick: () => edit(rule) }, rule.editable ? "Edit" : "Test"),
      rule.snoozed_until ? snooze("Wake", "0") : [snooze("Snooze 1 h", "1h"), snooze("Snooze 1 day", "1d")],
      rule.editable && button("Delete", discard),
    ),
  );
  return el("article.hit.rule-row", {}, body);
}

function rulesAndHistory(parameters) {
  const list = el("");
  const edit = trying((rule) => ruleEditor(rule, refresh));
  function refresh() {
    load(list, async () => {
      const { rules, is_running: isRunning } = await get("/rules");
      const rows = rules.map((rule) => ruleRow(rule, edit, refresh));
      return [
        !isRunning && el("p.warning", {}, "No channel is being watched, so no rule can fire. Start ", el("code", {}, "newsspot watch"), "."),
        rows.length ? el(".card.list", {}, rows) : empty("No rules yet", "A rule tells you when its words are on air."),
      ];
    });
  }
  refresh();
  if (parameters.has("new")) edit({ query: parameters.get("new"), stems: true, translate: true });
  const bar = el(".bar", {}, el("h1", {}, "Rules"), el("button.main", { onclick: () => edit({}) }, "New rule"));
  const history = el("section", {}, el(".bar", {}, el("h1", {}, "History")), alertHistory(20, parameters.get("before")));
  return el(".split.rules", {}, el("section", {}, bar, list), history);
}

async function oneAlert(id) {
  const alert = await get(`/alerts/${id}`);
  const title = el("h1", {}, text(alert.alert), alert.channel && [" on ", text(alert.channel)]);
  return [title, el(".card.list", {}, card(alert, { canPlay: false })), alert.has_clip && player(alert)];
}

export const view = async (parameters, id) => (id ? oneAlert(id) : rulesAndHistory(parameters));
