// A search: its query and controls beside its results.

import { coverageNote, isFinal, pending, Question } from "./answers.js";
import { ask, imageUrl } from "./api.js";
import { followDialogs } from "./dialogs.js";
import { button, counted, failure, fill, h, iconButton, notice, percent, redraw, toast } from "./dom.js";
import { paletteEditor } from "./palette.js";
import { mark, methodOf, METHODS, searchPanel } from "./panel.js";
import { loadQuery } from "./query.js";
import { adjust, change, currentRoute, selectionOf, whenSettled } from "./route.js";
import { folderOf, status } from "./status.js";
import { viewerDialog } from "./viewer.js";

const STEP = 60;
const MOST = 960;

export class SearchView {
  #panel = h("aside", { "aria-label": "Search" });
  #remember = whenSettled(() => this.#rememberPlace());
  #results = h("div", { class: "results", onscroll: this.#remember });
  element = h("section", { class: "search", onscroll: this.#remember }, this.#panel, this.#results);
  #question = new Question();
  #subject; // marks and more results leave it alone, and with it the reader's place
  #query;
  #matches = [];

  dialogs = {
    query: () => this.#query?.id && viewerDialog([this.#query], 0, {}),
    match: () => {
      const route = currentRoute();
      const at = this.#matches.findIndex(({ id }) => String(id) === route.show);
      return at >= 0 && viewerDialog(this.#matches, at, { route, query: this.#query });
    },
  };

  show(route) {
    const { at, dialog, show, ...asked } = route;
    if (this.#question.put(asked, (work, signal) => this.#load(route, work, signal))) this.#results.ariaBusy = "true";
  }

  leave() {
    this.#question.drop();
    [this.#subject, this.#query, this.#matches] = [null, null, []];
    redraw(this.#panel, null, () => []);
    redraw(this.#results, null, () => []);
  }

  async #load(route, work, signal) {
    try {
      await this.#loadPanel(route, signal);
      if (this.#query || route.text || route.color.length) return await this.#loadMatches(route, work, signal);
      redraw(this.#results, "no colors", () => notice("search", "Pick some colors", "Then set how much of the picture each should fill."));
    } catch (error) {
      if (signal.aborted || (error.status === 404 && (await dropVanishedMarks(route)))) return;
      redraw(this.#results, error.message, () => failure(error, () => this.#question.again()));
    } finally {
      if (!signal.aborted) this.#results.ariaBusy = "false";
    }
  }

  async #loadPanel(route, signal) {
    const { view, id, upload, color, like, unlike, text, not_text, region, method, find } = route;
    this.#query = id || upload ? await loadQuery(route, signal).catch((error) => {
      if (!signal.aborted) redraw(this.#panel, null, () => []);
      throw error;
    }) : null;
    const isByColor = view === "colors" || !(this.#query || text);
    document.title = `${isByColor ? "Colors" : this.#query?.name ?? text} – Lookalike`;
    redraw(this.#panel, [this.#query, color, like, unlike, text, not_text, region, method, find], () =>
      isByColor ? paletteEditor(color, (chosen) => change({ color: chosen })) : searchPanel(route, this.#query));
    followDialogs(this.dialogs);
  }

  async #loadMatches(route, work, signal) {
    const { like, unlike, color, text, not_text, region } = route;
    const [query, top] = [this.#query, Math.min(Number(route.top) || STEP, MOST)];
    const copies = query && route.find === "copies";
    // Copies are sought everywhere, or "none" would be false.
    const parameters = copies ? {} : { ...selectionOf(route), method: methodOf(route), like, unlike, color, text, not_text, region, top };
    const { matches, coverage, undated } = await ask(copies ? "copies" : "search", { id: query?.id, work, ...parameters }, { file: query?.file, signal });
    const start = () => this.#question.again("start");
    const purpose = copies ? "Finding copies" : text ? "Search by text" : color.length ? "Search by color"
      : `Search by ${(METHODS[methodOf(route)] ?? methodOf(route)).toLowerCase()}`;
    const subject = JSON.stringify([route.id, route.upload, copies, { ...parameters, like: 0, unlike: 0, top: 0 }]);
    const anchor = subject === this.#subject && this.#firstInSight();
    const offset = anchor && anchor.getBoundingClientRect().top;

    this.#matches = matches;
    redraw(this.#results, [matches, coverage, isFinal(coverage), undated, subject, top], () => {
      if (!coverage.is_answered) return pending(coverage, purpose, start);
      const heading = h("h2", { role: "status" }, copies ? counted(matches.length, "copy", "copies") : "Closest first", " ",
        coverageNote(coverage, start), undated > 0 && h("small", {}, `, without ${undated.toLocaleString()} that have no date`));
      const more = !copies && matches.length === top && top < MOST
        && button(null, "Show more", () => adjust({ top: top + STEP }), { class: "more", "data-key": "more" });
      const cards = matches.map((match, at) => card(match, at, !copies && !color.length));
      return [heading, matches.length ? h("ol", { class: "cards" }, cards) : nothingFound(copies, coverage), more];
    });
    if (coverage.is_answered) this.#keepPlace(subject, anchor, offset);
    followDialogs(this.dialogs);
    return coverage;
  }

  // A mark reorders everything, so then the same slot stays in sight; otherwise the same picture does.
  #keepPlace(subject, anchor, offset) {
    const route = currentRoute();
    const cardOf = (id) => this.#results.querySelector(`.card[data-id="${Number(id)}"]`);
    if (subject !== this.#subject) {
      this.#results.scrollTop = 0;
      if (!this.#subject) cardOf(route.at)?.scrollIntoView();
    } else if (anchor && this.#results.ariaBusy !== "true" && cardOf(anchor.dataset.id)) {
      this.#scroller.scrollTop += cardOf(anchor.dataset.id).getBoundingClientRect().top - offset;
    }
    this.#subject = subject;
    this.#remember();
  }

  // On a phone, the panel scrolls away with the results.
  get #scroller() {
    return this.element.scrollTop ? this.element : this.#results;
  }

  #firstInSight() {
    const { top } = this.element.getBoundingClientRect();
    return this.#scroller.scrollTop > 0 && [...this.#results.querySelectorAll(".card")].find((one) => one.getBoundingClientRect().top >= top - 1);
  }

  #rememberPlace() {
    if (this.#subject) adjust({ at: this.#firstInSight()?.dataset?.id });
  }
}

const card = (match, at, canBeMarked) =>
  h("li", { class: match.relation ? "card whole" : "card", "data-id": match.id },
    h("button", { class: "picture", "data-key": `open${at}`, onclick: () => change({ dialog: "match", show: match.id }) },
      h("img", { src: imageUrl(match), alt: `${match.name}, ${percent(match.score)}`, loading: "lazy", draggable: "false" })),
    canBeMarked && h("div", { class: "marking" },
      iconButton("plus", "More like this", () => mark("like", match.id, true), { "data-key": `like${at}` }),
      iconButton("minus", "Less like this", () => mark("unlike", match.id, true), { "data-key": `unlike${at}` })),
    h("p", {}, h("span", { title: match.path }, match.name), h("b", {}, percent(match.score))),
    h("small", { class: "folder", title: match.path }, folderOf(match.path)),
    match.relation && h("small", {}, match.relation));

function nothingFound(copies, coverage) {
  if (!isFinal(coverage)) return notice("clock", copies ? "No copies so far" : "Nothing so far", "Not every picture has been looked at yet.");
  if (copies) return notice("search", "No copies", `None was found in ${status.now.folders.join(" or ") || "these files"}, edited or not.`);
  return notice("search", "Nothing found", "There is no other picture here, or none that passes the filters.");
}

async function dropVanishedMarks({ like, unlike }) {
  const hasGone = (id) => ask(`pictures/${Number(id)}`).then(() => [], ({ status }) => (status === 404 ? [id] : []));
  const gone = (await Promise.all([...like, ...unlike].map(hasGone))).flat();
  if (!gone.length) return false;
  const [route, stays] = [currentRoute(), (id) => !gone.includes(id)];
  toast("A marked picture is no longer there, so its mark was removed.");
  adjust({ like: route.like.filter(stays), unlike: route.unlike.filter(stays) });
  return true;
}
