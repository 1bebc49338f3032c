// A search: its query and controls beside its results.

import { ask, imageUrl } from "./api.js";
import { button, choices, counted, failure, fill, h, icon, iconButton, notice, percent, refill } from "./dom.js";
import { paletteEditor } from "./palette.js";
import { loadQuery, middleOf, regionPicker } from "./query.js";
import { change } from "./route.js";
import { followWork, status } from "./status.js";
import { openViewer } from "./viewer.js";

const STEP = 60;
const METHODS = {
  blend: "Color, texture and layout",
  neural: "Subject (neural network)",
  semantic: "Meaning (downloads 1.5 GB once)",
  cah: "Color and angle histogram",
  moments: "Color moments",
};

export class SearchView {
  #panel = h("aside", { "aria-label": "Search" });
  #results = h("div", { class: "results" });
  element = h("section", { class: "search" }, this.#panel, this.#results);

  async show(route, signal, top = STEP) {
    this.#results.ariaBusy = "true";
    const waiting = setTimeout(() => {
      const text = "The first search of a kind reads every picture once.";
      fill(this.#results, followWork(notice("busy", "Searching", text), signal));
    }, 500);
    signal.addEventListener("abort", () => clearTimeout(waiting));
    try {
      const query = await this.#showPanel(route, signal);
      if (query || route.color.length) {
        const matches = await findMatches(route, query, top, signal);
        this.#showMatches(route, query, matches, matches.length === top && top < 900 && (() => this.show(route, signal, top + STEP)));
        if (top === STEP) this.#results.scrollTop = 0;
      } else {
        fill(this.#results, notice("search", "Pick some colors", "Then set how much of the picture each should fill."));
      }
    } catch (error) {
      if (signal.aborted) return;
      fill(this.#results, failure(error, () => this.show(route, signal)));
    }
    clearTimeout(waiting);
    this.#results.ariaBusy = "false";
  }

  async #showPanel(route, signal) {
    if (route.view === "colors") {
      document.title = "Colors – Lookalike";
      refill(this.#panel, paletteEditor(route.color, (color) => change({ color })));
      return null;
    }
    const query = await loadQuery(route, signal).catch((error) => {
      if (!signal.aborted) fill(this.#panel);
      throw error;
    });
    const copies = route.find === "copies";
    document.title = `${query.name} – Lookalike`;
    refill(this.#panel,
      regionPicker(query, copies ? null : route.region, !copies && ((region) => change({ region }))),
      h("div", { class: "about" },
        h("h1", { title: query.path }, query.name),
        h("p", {}, `${query.width} × ${query.height}`),
        !copies && (route.region
          ? button("close", "Whole picture", () => change({ region: null }), { "data-key": "region" })
          : button("crop", "Region", () => change({ region: middleOf(query) }), { "data-key": "region", title: "Or drag on the picture" })),
        query.id && button("expand", "View", () => openViewer([query], 0, {}))),
      choices("What to find", { alike: "Look-alikes", copies: "Copies" }, copies ? "copies" : "alike",
        (find) => change({ find: find === "copies" && find })),
      !copies && [methodChooser(route), marks(route, "like", "More like"), marks(route, "unlike", "Less like")]);
    return query;
  }

  #showMatches(route, query, matches, more) {
    const copies = route.find === "copies";
    if (!matches.length) {
      const text = copies ? "This picture appears nowhere else, edited or not." : "There is no other picture here.";
      return fill(this.#results, notice("search", copies ? "No copies" : "Nothing found", text));
    }
    const mark = (list, { id }) => change({ [list]: [...route[list], id] });
    const card = (match, at) => h("li", { class: "card" },
      h("button", { class: "picture", "data-key": `open${at}`, onclick: () => openViewer(matches, at, { route, query }) },
        h("img", { src: imageUrl(match), alt: `${match.name}, ${percent(match.score)}`, loading: "lazy", draggable: "false" })),
      query && !copies && h("div", { class: "marking" },
        iconButton("plus", "More like this", () => mark("like", match), { "data-key": `like${at}` }),
        iconButton("minus", "Less like this", () => mark("unlike", match), { "data-key": `unlike${at}` })),
      h("p", {}, h("span", { title: match.path }, match.name), h("b", {}, percent(match.score))),
      match.relation && h("small", {}, match.relation));
    refill(this.#results,
      h("h2", { role: "status" }, copies ? counted(matches.length, "copy", "copies") : "Closest first",
        status.now?.indexing && h("small", {}, " among the pictures indexed so far")),
      h("ol", { class: "cards" }, matches.map(card)),
      more && button(null, "Show more", more, { class: "more", "data-key": "more" }));
  }
}

async function findMatches({ find, method, region, like, unlike, color, folder }, query, top, signal) {
  const [path, options] = find === "copies" ? ["copies", {}] : ["search", { method, region, like, unlike, color, top }];
  return (await ask(path, { id: query?.id, folder, ...options }, { file: query?.file, signal })).matches;
}

function methodChooser(route) {
  const chosen = route.method ?? status.now?.method;
  return h("label", {}, "Compare by",
    h("select", { "data-key": "method", onchange: ({ target }) => change({ method: target.value }) },
      [...new Set([...(status.now?.methods ?? []), chosen])].map((name) =>
        h("option", { value: name, selected: name === chosen }, METHODS[name] ?? name))));
}

function marks(route, list, title) {
  const unmark = (id) => change({ [list]: route[list].filter((other) => other !== id) });
  return route[list].length > 0 && h("div", { class: `marks ${list}`, role: "group", "aria-label": title },
    h("p", {}, title),
    route[list].map((id) => h("button", { "aria-label": "Remove this mark", title: "Remove", onclick: () => unmark(id) },
      h("img", { src: imageUrl({ id: Number(id) }), alt: "" }), icon("close"))));
}
