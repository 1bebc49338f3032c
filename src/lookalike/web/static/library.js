// The whole library as a grid. Only the rows in sight exist, so its size does not matter.

import { ask, imageUrl } from "./api.js";
import { failure, fill, h, notice } from "./dom.js";
import { searchLink } from "./route.js";
import { status } from "./status.js";

const PAGE = 200;
const GAP = 4;
const MAX_HEIGHT = 8e6; // browsers refuse much taller elements, so a longer grid scrolls faster

export class LibraryView {
  #sheet = h("div", { class: "sheet", role: "list", "aria-label": "Library", onkeydown: (event) => this.#onKey(event) });
  element = h("section", { class: "library", onscroll: () => this.#draw() });
  #pages = new Map();
  #tiles = new Map();
  #total = 0;
  #current = 0;
  #scrolled = 0;
  #folder;
  #layout;

  constructor() {
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  show({ folder }, signal) {
    document.title = "Lookalike";
    if (folder !== this.#folder) this.#scrolled = this.#current = 0;
    this.#folder = folder;
    for (const tile of this.#tiles.values()) tile.remove();
    this.#tiles.clear();
    status.addEventListener("change", () => this.#reload(signal), { signal });
    this.#reload(signal);
  }

  async #reload(signal) {
    try {
      const first = await ask("pictures", { folder: this.#folder, count: PAGE }, { signal });
      this.#pages = new Map([[0, first.pictures]]);
      this.#total = first.total;
    } catch (error) {
      if (!signal.aborted) fill(this.element, failure(error, () => this.#reload(signal)));
      return;
    }
    if (!this.#total) {
      const waiting = notice("busy", "Reading your pictures", "They appear here as they are indexed.");
      const empty = notice("picture", "No pictures here yet", `Put some into ${status.now?.folders.join(" or ")}.`);
      return fill(this.element, status.now?.indexing ? waiting : empty);
    }
    if (!this.#sheet.isConnected) fill(this.element, this.#sheet);
    this.#measure();
    this.element.scrollTop = this.#scrolled;
    this.#draw();
  }

  #measure() {
    const width = this.#sheet.clientWidth;
    const columns = Math.max(3, Math.round(width / 190));
    const step = (width + GAP) / columns;
    const [full, sight] = [Math.ceil(this.#total / columns) * step, this.element.clientHeight];
    this.#sheet.style.height = `${Math.min(full, MAX_HEIGHT)}px`;
    this.#layout = { columns, step, speed: full > MAX_HEIGHT ? (full - sight) / (MAX_HEIGHT - sight) : 1 };
  }

  #draw() {
    if (!this.#sheet.isConnected) return;
    this.#measure();
    const { columns, step, speed } = this.#layout;
    const { scrollTop, clientHeight } = this.element;
    if (this.#tiles.size) this.#scrolled = scrollTop;
    const first = Math.max(0, Math.floor((scrollTop * speed) / step) - 2) * columns;
    const end = Math.min(this.#total, (Math.ceil((scrollTop * speed + clientHeight) / step) + 2) * columns);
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
  }

  #tileAt(position) {
    if (!this.#tiles.has(position)) {
      const tile = h("div", { class: "tile", role: "listitem", "aria-posinset": position + 1 });
      this.#tiles.set(position, this.#sheet.appendChild(tile));
    }
    const [tile, picture] = [this.#tiles.get(position), this.#pictureAt(position)];
    if (picture && tile.dataset.shows !== picture.id + picture.digest) {
      tile.dataset.shows = picture.id + picture.digest;
      const image = h("img", { src: imageUrl(picture), alt: `Search by ${picture.name}`, draggable: "false" });
      const onfocus = () => (this.#current = position);
      fill(tile, h("a", { href: searchLink({ id: picture.id }), onfocus }, image, h("span", { "aria-hidden": "true" }, picture.name)));
    }
    return tile;
  }

  #pictureAt(position) {
    const [pages, page] = [this.#pages, Math.floor(position / PAGE)];
    if (!pages.has(page)) {
      pages.set(page, []);
      ask("pictures", { folder: this.#folder, start: page * PAGE, count: PAGE }).then(
        ({ pictures }) => pages.set(page, pictures) && this.#draw(),
        () => pages.delete(page),
      );
    }
    return pages.get(page)[position % PAGE];
  }

  #onKey(event) {
    const { columns } = this.#layout;
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    const next = move && !event.altKey && this.#tiles.get(this.#current + move)?.firstChild;
    if (!next) return;
    event.preventDefault();
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest" });
    this.#draw();
  }
}
