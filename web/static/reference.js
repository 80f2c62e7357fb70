import { get } from "./api.js";
import { el } from "./dom.js";

export async function referenceView() {
  const { paths, components } = await get("/openapi.json");
  const entry = (path, [method, { description, parameters = [], requestBody }]) => {
    const body = components.schemas[requestBody?.content["application/json"].schema.$ref.split("/").at(-1)];
    const list = (title, names) => names.length > 0 && el("p.note", {}, `${title}: ${names.join(", ")}`);
    return el(
      "article.hit",
      {},
      el(".facts", {}, el("span.tag", {}, method.toUpperCase()), el("code", {}, path)),
      el("p", {}, description),
      list("Parameters", parameters.filter((one) => one.in === "query").map((one) => one.name)),
      list("JSON body", Object.keys(body?.properties ?? {})),
    );
  };
  const entries = Object.entries(paths).map(([path, methods]) => Object.entries(methods).map((method) => entry(path, method)));
  return [el(".bar", {}, el("h1", {}, "JSON API"), el("a.button", { href: "/api/openapi.json" }, "OpenAPI")), el(".card.list", {}, entries)];
}
