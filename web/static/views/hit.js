// One hit on a page of its own, which is where a report's links lead.

import { get } from "../parts/api.js";
import { card } from "../parts/cards.js";
import { el, text } from "../parts/dom.js";
import { player } from "../parts/player.js";

export async function view(_, id) {
  const hit = await get(`/hits/${id}`);
  return [el("h1", {}, text(hit.channel)), el(".card.list", {}, card(hit, { canPlay: false })), hit.has_clip && player(hit)];
}
