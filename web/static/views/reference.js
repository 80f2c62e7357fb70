import { get } from "../parts/api.js";
import { el } from "../parts/dom.js";

function entry(path, method, { description, parameters = [], requestBody }, schemas) {
  const body = schemas[requestBody?.content["application/json"].schema.$ref.split("/").at(-1)];
  const list = (title, names) => names.length > 0 && el("p.note", {}, `${title}: ${names.join(", ")}`);
  const parts = [
    el(".facts", {}, el("span.tag", {}, method.toUpperCase()), el("code", {}, path)),
    el("p", {}, description.split("`").map((part, place) => (place % 2 ? el("code", {}, part) : part))),
    list("Parameters", parameters.filter((one) => one.in === "query").map((one) => one.name)),
    list("JSON body", Object.keys(body?.properties ?? {})),
  ];
  return el("article.hit", {}, el(".body", {}, parts));
}

export async function view() {
  const { paths, components } = await get("/openapi.json");
  const entries = Object.entries(paths).map(([path, methods]) =>
    Object.entries(methods).map(([method, call]) => entry(path, method, call, components.schemas)),
  );
  const bar = el(".bar", {}, el("h1", {}, "JSON API"), el("a.button", { href: "/api/openapi.json" }, "OpenAPI"));
  return [bar, el(".card.list", {}, entries)];
}
