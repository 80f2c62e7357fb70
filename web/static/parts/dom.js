// Build elements. Strings only ever become text nodes, so captions and names cannot become markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value || value === 0 || value === "") node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, children);
}

// Children may be nested in arrays. False, null and undefined stand for nothing.
export function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// The selector is a tag with classes, such as "p.note". With no tag it makes a div.
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElement(tag || "div"), { class: classes.join(" ") || null, ...attributes }, children);
}

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const text = (words, selector = "bdi") => el(selector, { dir: "auto" }, words);
export const note = (...words) => el("span.note", {}, words);
export const field = (label, input) => el("label.field", {}, el("span", {}, label), input);
export const tick = (label, name, checked, value = "true") =>
  el("label.tick", {}, el("input", { type: "checkbox", name, checked, value }), label);
export const choice = (name, options, chosen) =>
  el("select", { name }, options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));
export const empty = (title, ...help) => el(".empty", {}, el("h2", {}, title), el("p", {}, help));
export const fault = (error) => el("p.fault", { role: "alert" }, text(error.message));
export const warning = (message) => message && el("p.warning", {}, `Note: ${message}.`);
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const emptyArchive = () =>
  empty("The archive is empty", "Fill it with ", el("code", {}, "newsspot index"), " or ", el("code", {}, "newsspot watch"), ".");

export function toast(...content) {
  const toasts = document.getElementById("toasts");
  const message = toasts.appendChild(el(".toast", {}, content));
  if (toasts.children.length > 3) toasts.firstChild.remove();
  setTimeout(() => message.remove(), 8000);
}

export function dialog(title, ...content) {
  const box = document.getElementById("dialog");
  const close = el("button.quiet", { type: "button", "aria-label": "Close", onclick: () => box.close() }, "✕");
  put(box, el(".bar", {}, el("h2", { id: "dialog-title" }, title), close), content);
  box.setAttribute("aria-labelledby", "dialog-title");
  box.onclose = () => {
    if (!box.open) put(box); // or a clip would play on
  };
  box.showModal();
  return box;
}

// Keep a node's children in step with a list. Those whose key is unchanged stay, with their focus and their pictures.
export function keyed(node, keyOf, make) {
  let shown = new Map();
  return (items) => {
    shown = new Map(items.map((item) => [keyOf(item), shown.get(keyOf(item)) ?? make(item)]));
    const wanted = [...shown.values()];
    for (const child of [...node.children].filter((one) => !wanted.includes(one))) child.remove();
    for (const [place, child] of wanted.entries()) {
      if (node.children[place] !== child) node.insertBefore(child, node.children[place] ?? null);
    }
  };
}
