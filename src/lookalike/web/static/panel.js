// The panel beside a search's results: its picture, its words, its method and its marks.

import { imageUrl } from "./api.js";
import { button, choices, h, icon } from "./dom.js";
import { middleOf, regionPicker } from "./query.js";
import { adjust, change, currentRoute } from "./route.js";
import { folderOf, status } from "./status.js";

export const METHODS = {
  blend: "Color, texture and layout",
  neural: "Subject",
  semantic: "Meaning",
  cah: "Color and angle histogram",
  moments: "Color moments",
};

// With words, the server chooses the one method that knows them.
export const methodOf = ({ text, not_text, method }) => (text || not_text ? "semantic" : method ?? status.now?.method);

export function searchPanel(route, query) {
  const copies = query && route.find === "copies";
  return [
    query ? picturePart(route, query, copies) : h("h1", { class: "words" }, `“${route.text}”`),
    !copies && [
      query && route.text && h("p", { class: "words" }, `and “${route.text}”`,
        button(null, "Remove", () => change({ text: null }), { class: "quiet" })),
      methodOf(route).startsWith("semantic") && h("label", {}, "But not",
        h("input", {
          value: route.not_text, placeholder: "Words to avoid", "data-key": "not",
          onchange: ({ target }) => change({ not_text: target.value.trim() }),
        })),
      !route.text && !route.not_text && methodChooser(route),
      marks(route, "like", "More like"),
      marks(route, "unlike", "Less like"),
    ],
  ];
}

// From the address as it is now, since the results may be a mark behind.
export function mark(list, id, isOn) {
  const others = currentRoute()[list].filter((other) => other !== String(id));
  change({ [list]: isOn ? [...others, id] : others });
}

function picturePart(route, query, copies) {
  const pick = (region, isNudge) => (isNudge ? adjust : change)({ region });
  return [
    regionPicker(query, copies ? null : route.region, !copies && pick),
    h("div", { class: "about" },
      h("h1", { title: query.path }, query.name),
      h("p", { title: query.path }, query.path ? folderOf(query.path) : `${query.width} × ${query.height}`),
      !copies && (route.region
        ? button("close", "Whole picture", () => pick(null), { "data-key": "region" })
        : button("crop", "Region", () => pick(middleOf(query)), { "data-key": "region", title: "Or drag on the picture" })),
      query.id && button("expand", "View", () => change({ dialog: "query" }), { "data-key": "view" })),
    choices("What to find", { alike: "Look-alikes", copies: "Copies" }, copies ? "copies" : "alike",
      (find) => change({ find: find === "copies" && find })),
  ];
}

function methodChooser(route) {
  const chosen = methodOf(route);
  return h("label", {}, "Compare by",
    h("select", { "data-key": "method", onchange: ({ target }) => change({ method: target.value }) },
      [...new Set([...(status.now?.methods ?? []), chosen])].map((name) =>
        h("option", { value: name, selected: name === chosen }, METHODS[name] ?? name))));
}

function marks(route, list, title) {
  return route[list].length > 0 && h("div", { class: `marks ${list}`, role: "group", "aria-label": title },
    h("p", {}, title),
    route[list].map((id) => h("button", { "aria-label": "Remove this mark", title: "Remove", onclick: () => mark(list, id, false) },
      h("img", { src: imageUrl({ id: Number(id) }), alt: "" }), icon("close"))));
}
