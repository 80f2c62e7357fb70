// Build elements. Strings only ever become text nodes, so captions and names cannot become markup.

export const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value || value === 0 || value === "") node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, children);
}

export function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElement(tag || "div"), { class: classes.join(" ") || null, ...attributes }, children);
}

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const text = (words, selector = "bdi") => el(selector, { dir: "auto" }, words);
export const field = (label, input) => el("label.field", {}, el("span", {}, label), input);
export const tick = (label, name, checked, value = "true") =>
  el("label.tick", {}, el("input", { type: "checkbox", name, checked, value }), label);
export const choice = (name, options, chosen) =>
  el("select", { name }, options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));
export const empty = (title, ...help) => el(".empty", {}, el("h2", {}, title), el("p", {}, help));
export const fault = (error) => el("p.fault", { role: "alert" }, text(error.message));
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export function moment(time, withSeconds = true) {
  const date = new Date(typeof time === "number" ? time * 1000 : time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const second = withSeconds ? "2-digit" : undefined;
  return date.toLocaleString([], { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second });
}

export function length(seconds) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "m"], [1, "s"]].find(([size]) => seconds % size === 0) ?? [1, "s"];
  return seconds ? `${seconds / size}${unit}` : "0";
}

export function toast(...content) {
  const toasts = document.getElementById("toasts");
  const note = toasts.appendChild(el(".toast", {}, content));
  if (toasts.children.length > 3) toasts.firstChild.remove();
  setTimeout(() => note.remove(), 8000);
}

export function dialog(title, ...content) {
  const box = document.getElementById("dialog");
  const close = el("button.quiet", { type: "button", "aria-label": "Close", onclick: () => box.close() }, "✕");
  put(box, el(".bar", {}, el("h2", { id: "dialog-title" }, title), close), content);
  box.setAttribute("aria-labelledby", "dialog-title");
  box.onclose = () => box.open || put(box);
  box.showModal();
  return box;
}
