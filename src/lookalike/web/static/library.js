// The whole library as a grid. Only the rows in sight exist, so its size does not matter.

import { pending, Question } from "./answers.js";
import { ask, imageUrl } from "./api.js";
import { failure, fill, h, notice } from "./dom.js";
import { adjust, currentRoute, linkTo, selectionOf, whenSettled } from "./route.js";
import { status } from "./status.js";

const PAGE = 200;
const PAGES_KEPT = 20;
const GAP = 4;
const MAX_HEIGHT = 8e6; // browsers refuse much taller elements, so a longer grid scrolls faster

export class LibraryView {
  #sheet = h("div", { class: "sheet", role: "list", "aria-label": "Library", onkeydown: (event) => this.#onKey(event) });
  element = h("section", { class: "library", onscroll: () => this.#onScroll() });
  #question = new Question();
  #parameters;
  #pages = new Map();
  #tiles = new Map();
  #total = 0;
  #layout;
  #top = 0; // the position of the picture that stays at the top, whatever comes, goes or is resized
  #current = 0; // that of the one which has the keyboard
  #wantsFocus = false;
  #remember = whenSettled(() => this.#rememberPlace());

  constructor() {
    new ResizeObserver(() => this.#lay(this.#top)).observe(this.element);
  }

  show(route) {
    document.title = "Lookalike";
    const parameters = { ...selectionOf(route), order: route.order };
    if (!this.#question.put(parameters, (work, signal) => this.#load(parameters, work, signal))) return;
    this.#parameters = parameters;
    this.#tiles.clear();
    fill(this.#sheet);
  }

  leave() {
    this.#question.drop();
    this.#wantsFocus = this.#sheet.contains(document.activeElement);
    fill(this.element);
  }

  async #load(parameters, work, signal) {
    try {
      const [locate, top] = [this.#topPicture() ?? currentRoute().at, this.#top];
      const { pictures, total, position, coverage } = await ask("pictures", { ...parameters, count: PAGE, locate, work }, { signal });
      if (total) this.#fill(pictures, total, this.#tiles.size ? this.#top + (position ?? top) - top : position ?? 0);
      else fill(this.element, coverage.is_answered ? nothing(parameters) : pending(coverage, "Reading the dates", () => this.#question.again("start")));
      return coverage;
    } catch (error) {
      if (!signal.aborted) fill(this.element, failure(error, () => this.#question.again()));
    }
  }

  #fill(pictures, total, top) {
    if (this.#tiles.size) this.#current += top - this.#top;
    [this.#pages, this.#total] = [new Map([[0, pictures]]), total];
    if (!this.#sheet.isConnected) fill(this.element, this.#sheet);
    this.#lay(top);
  }

  // At the very start there is none, so that new pictures show there.
  #topPicture = () => (this.#top && this.#tiles.get(this.#top)?.dataset.id) || null;

  #rememberPlace() {
    if (this.#sheet.isConnected) adjust({ at: this.#topPicture() });
  }

  #lay(top) {
    if (!this.#sheet.isConnected) return;
    const [width, sight] = [this.#sheet.clientWidth, this.element.clientHeight];
    const withinRow = this.#layout && this.#tiles.size ? this.#row() % 1 : 0;
    const columns = Math.max(3, Math.round(width / 190));
    const step = (width + GAP) / columns;
    const full = Math.ceil(this.#total / columns) * step;
    const speed = full > MAX_HEIGHT ? (full - sight) / (MAX_HEIGHT - sight) : 1;
    this.#sheet.style.height = `${Math.min(full, MAX_HEIGHT)}px`;
    const isInPlace = this.#layout?.step === step && Math.floor(this.#row()) === Math.floor(top / columns);
    [this.#layout, this.#top] = [{ columns, step, speed }, top];
    if (!isInPlace) this.element.scrollTop = Math.ceil(((Math.floor(top / columns) + withinRow) * step) / speed);
    this.#draw();
  }

  #row = () => (this.element.scrollTop * this.#layout.speed) / this.#layout.step;

  #onScroll() {
    if (!this.#sheet.isConnected) return;
    const [{ columns }, row] = [this.#layout, Math.floor(this.#row())];
    if (row !== Math.floor(this.#top / columns)) this.#top = row * columns;
    this.#draw();
    this.#remember();
  }

  #draw() {
    if (!this.#sheet.isConnected) return;
    const [{ columns, step, speed }, { scrollTop, clientHeight }] = [this.#layout, this.element];
    const first = Math.max(0, Math.floor(this.#row()) - 1) * columns;
    const end = Math.min(this.#total, (Math.ceil(this.#row() + clientHeight / step) + 1) * columns);
    this.#wantsFocus ||= this.#sheet.contains(document.activeElement);
    if (this.#current < first || this.#current >= end) this.#current = Math.min(end - 1, first && first + 2 * columns);
    for (const [position, tile] of this.#tiles) {
      if (position >= first && position < end) continue;
      tile.querySelector("img")?.removeAttribute("src"); // which cancels its request
      tile.remove();
      this.#tiles.delete(position);
    }
    for (let position = first; position < end; position++) {
      const tile = this.#tileAt(position);
      const [x, y] = [(position % columns) * step, Math.floor(position / columns) * step - scrollTop * (speed - 1)];
      Object.assign(tile.style, { width: `${step - GAP}px`, translate: `${x}px ${y}px` });
      tile.ariaSetSize = this.#total;
      if (tile.firstChild) tile.firstChild.tabIndex = position === this.#current ? 0 : -1;
    }
    const current = this.#wantsFocus && this.#tiles.get(this.#current)?.firstChild;
    if (!current) return;
    this.#wantsFocus = false;
    if (!document.activeElement.closest("header, dialog")) current.focus({ preventScroll: true });
  }

  #tileAt(position) {
    if (!this.#tiles.has(position)) {
      const tile = h("div", { class: "tile", role: "listitem", "aria-posinset": position + 1 });
      this.#tiles.set(position, this.#sheet.appendChild(tile));
    }
    const [tile, picture] = [this.#tiles.get(position), this.#pictureAt(position)];
    if (picture && (tile.dataset.id !== String(picture.id) || tile.dataset.digest !== picture.digest)) {
      Object.assign(tile.dataset, { id: picture.id, digest: picture.digest });
      const image = h("img", { src: imageUrl(picture), alt: `Search by ${picture.name}`, draggable: "false" });
      const handlers = { onfocus: () => (this.#current = position), onclick: () => this.#rememberPlace() };
      fill(tile, h("a", { href: linkTo("search", { id: picture.id }), ...handlers }, image,
        h("span", { "aria-hidden": "true" }, picture.name, picture.taken && h("small", {}, picture.taken.slice(0, 10)))));
    }
    return tile;
  }

  #pictureAt(position) {
    const [pages, page] = [this.#pages, Math.floor(position / PAGE)];
    if (!pages.has(page)) {
      if (pages.size > PAGES_KEPT) pages.delete(pages.keys().next().value);
      pages.set(page, []);
      ask("pictures", { ...this.#parameters, start: page * PAGE, count: PAGE }).then(
        ({ pictures }) => pages.set(page, pictures) && this.#draw(),
        () => pages.delete(page),
      );
    }
    return pages.get(page)[position % PAGE];
  }

  #onKey(event) {
    const [{ columns, step, speed }, { clientHeight }] = [this.#layout, this.element];
    const screen = columns * Math.max(1, Math.floor(clientHeight / step));
    const move = {
      ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns,
      PageUp: -screen, PageDown: screen, Home: -Infinity, End: Infinity,
    }[event.key];
    if (!move || event.altKey) return;
    event.preventDefault();
    this.#current = Math.max(0, Math.min(this.#total - 1, this.#current + move));
    const y = Math.floor(this.#current / columns) * step;
    this.element.scrollTop = Math.min(y, Math.max(this.#row() * step, y + step + GAP - clientHeight)) / speed;
    this.#onScroll();
  }
}

function nothing({ taken, camera }) {
  const { away, indexing, folders } = status.now;
  if (away.length) return notice("warning", "The folder is not there", `Plug in the drive that holds ${away[0]}, and its pictures come back.`);
  if (indexing) return notice("busy", "Reading your pictures", "They appear here as they are indexed.");
  if (taken || camera) return notice("filter", "No picture passes the filters", taken ? "Pictures without a date are left out." : "Try another camera.");
  return notice("picture", "No pictures here yet", `Put some into ${folders.join(" or ")}.`);
}
