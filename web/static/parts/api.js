// Talk to the JSON API.

import { fault, put, toast } from "./dom.js";

// Each set of parameters is anything that URLSearchParams takes. Empty values are left out.
export function address(path, ...sets) {
  const pairs = sets.flatMap((set) => [...new URLSearchParams(set)]).filter(([, value]) => value);
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export const without = (parameters, ...names) => [...new URLSearchParams(parameters)].filter(([name]) => !names.includes(name));

async function call(method, path, body) {
  const headers = body ? { "Content-Type": "application/json" } : {};
  const url = new URL(`/api${path}`, location.origin);
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is newsspot still running?");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? `The server answered ${response.status}.`);
  return answer;
}

export const get = (path, ...sets) => call("GET", address(path, ...sets));
export const post = (path, body) => call("POST", path, body);
export const remove = (path) => call("DELETE", path);

// Fill a node with what `make` gives, or with the reason why it cannot.
export async function load(node, make) {
  node.setAttribute("aria-busy", "true");
  put(node, await make().catch(fault));
  node.removeAttribute("aria-busy");
}

export const trying = (action) => (event) => action(event).catch((error) => toast(fault(error)));

// Repeat for as long as a node is on the page.
export async function every(seconds, node, action) {
  do {
    await action();
    await new Promise((wake) => setTimeout(wake, seconds * 1000));
  } while (node.isConnected);
}
