// Talk to the JSON API.

import { el, fault, put, toast } from "./dom.js";

// Each set of parameters is anything that URLSearchParams takes. Empty values are left out.
export function address(path, ...sets) {
  const pairs = sets.flatMap((set) => [...new URLSearchParams(set)]).filter(([, value]) => value);
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export const without = (parameters, ...names) => [...new URLSearchParams(parameters)].filter(([name]) => !names.includes(name));

// The browser may keep a page that was left, and its requests with it. The server would then go on with their work.
const leaving = new AbortController();
addEventListener("pagehide", () => document.querySelector("[aria-busy]") && leaving.abort());
addEventListener("pageshow", () => leaving.signal.aborted && location.reload());

async function send(method, path, body) {
  const headers = body ? { "Content-Type": "application/json" } : {};
  const url = new URL(`/api${path}`, location.origin);
  const signal = method === "GET" ? leaving.signal : null;
  const response = await fetch(url, { method, headers, signal, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is newsspot still running?");
  });
  if (response.ok) return response;
  const { error } = await jsonIn(response);
  throw new Error(error ?? `The server answered ${response.status}.`);
}

const jsonIn = (response) => response.json().catch(() => ({}));
const call = (method, path, body) => send(method, path, body).then(jsonIn);

export const get = (path, ...sets) => call("GET", address(path, ...sets));
export const post = (path, body) => call("POST", path, body);
export const remove = (path) => call("DELETE", path);

// Save a file under the name that the server gives it.
export async function save(path) {
  const response = await send("GET", path);
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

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
