// Review duplicates, one group at a time.

import { ask, imageUrl, request } from "./api.js";
import { button, choices, counted, failure, fill, h, icon, notice, openDialog, refill, sizeInWords, toast } from "./dom.js";
import { openFlipper } from "./flipper.js";
import { change } from "./route.js";
import { followWork, status } from "./status.js";
import { facts } from "./viewer.js";

const LEVELS = { exact: "Identical", same: "Same picture", edited: "Edited", similar: "Similar" };
const CLEARABLE = ["exact", "same"];
const LISTED = 60; // groups on either side of the current one
const spareOf = ({ others, spare }) => others.filter(({ id }) => spare.includes(id));
const preview = (file, alt, side) =>
  file.format === "VIDEO" ? h("span", { class: "video" }, "Video") : h("img", { src: imageUrl(file, side), alt, loading: "lazy" });
const totalSize = (pictures) => sizeInWords(pictures.reduce((sum, { size }) => sum + size, 0));

export class DuplicatesView {
  #bar = h("div", { class: "bar" });
  #body = h("div", { class: "review" });
  element = h("section", { class: "duplicates" }, this.#bar, this.#body);
  #groups = [];
  #at = 0;
  #level;

  async show(route, signal) {
    document.title = "Duplicates – Lookalike";
    [this.#groups, this.#at, this.#level] = [[], 0, route.level ?? "same"];
    this.#drawBar();
    fill(this.#body, followWork(notice("busy", "Looking for duplicates", "Close pairs are compared pixel by pixel."), signal));
    try {
      this.#groups = (await ask("duplicates", { level: this.#level, folder: route.folder }, { signal })).groups;
    } catch (error) {
      return signal.aborted || fill(this.#body, failure(error, () => this.show(route, signal)));
    }
    addEventListener("keydown", (event) => this.#onKey(event), { signal });
    this.#go(0);
  }

  get #group() {
    return this.#groups[this.#at];
  }

  #drawBar() {
    const spare = !CLEARABLE.includes(this.#level) ? "" : `, ${totalSize(this.#groups.flatMap(spareOf))} to spare`;
    refill(this.#bar,
      choices("Kind of duplicate", LEVELS, this.#level, (level) => change({ level })),
      h("p", { role: "status" }, this.#group && `Group ${this.#at + 1} of ${this.#groups.length.toLocaleString()}${spare}`));
  }

  #go(to) {
    this.#at = Math.max(0, Math.min(to, this.#groups.length - 1));
    this.#drawBar();
    if (!this.#group) {
      const text = status.now?.indexing ? "Indexing is still going on, so look again later." : "Every picture here is there once.";
      return fill(this.#body, notice("check", "No duplicates", text));
    }
    const first = Math.max(0, this.#at - LISTED);
    const entry = ({ keep, others }, offset) =>
      h("button", { "aria-current": String(first + offset === this.#at), tabindex: -1, onclick: () => this.#go(first + offset) },
        preview(keep, ""),
        h("span", {}, h("b", {}, keep.name), h("small", {}, counted(others.length + 1, "file"))));
    const scrolled = this.#body.querySelector("nav")?.scrollTop;
    const list = h("nav", { "aria-label": "Groups" }, this.#groups.slice(first, this.#at + LISTED).map(entry));
    refill(this.#body, list, h("div", { class: "group" }, this.#members(), this.#actions()));
    list.scrollTop = scrolled ?? 0;
    list.querySelector("[aria-current=true]").scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #members() {
    const { keep, others, reason, held } = this.#group;
    const member = (picture, at) => h("li", { class: at ? "member" : "member keeper" },
      h("button", { class: "picture", title: "Compare at full zoom", onclick: () => openFlipper([keep, ...others], at) },
        preview(picture, picture.name, 900)),
      h("p", { class: "verdict" }, at ? (held[picture.id] ? "Held" : "Spare") : [icon("check"), `Keep: ${reason}`],
        at > 0 && others.length > 1 && button(null, "Not a duplicate", () => this.#dismiss([picture]), { class: "quiet" })),
      h("h2", {}, picture.name),
      facts(picture),
      held[picture.id] && h("p", {}, `It ${held[picture.id]}.`));
    return h("ul", { class: "members" }, [keep, ...others].map(member));
  }

  get #commands() {
    const { keep, others } = this.#group;
    const spare = spareOf(this.#group);
    return [
      { key: "k", icon: "left", label: "Previous", run: () => this.#go(this.#at - 1), also: ["ArrowUp", "ArrowLeft"] },
      { key: "j", icon: "right", label: "Next", run: () => this.#go(this.#at + 1), also: ["ArrowDown", "ArrowRight"] },
      { key: "f", icon: "flip", label: "Compare", run: () => openFlipper([keep, ...others], 0) },
      { key: "n", icon: "close", label: "Not duplicates", run: () => this.#dismiss(others) },
      CLEARABLE.includes(this.#level) && spare.length > 0 && {
        key: "t", icon: "trash", label: `Trash ${counted(spare.length, "copy", "copies")}`,
        run: () => this.#confirmTrash(), also: ["Delete"],
      },
    ].filter(Boolean);
  }

  #actions() {
    return h("div", { class: "actions" }, this.#commands.map(({ key, icon: name, label, run }) =>
      h("button", { class: name, onclick: run, "data-key": key, "aria-keyshortcuts": key, "aria-label": label },
        icon(name), h("span", {}, label), h("kbd", {}, key))));
  }

  #onKey(event) {
    const busy = event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open], select:focus");
    const command = !busy && this.#group && this.#commands.find(({ key, also = [] }) => [key, ...also].includes(event.key));
    if (!command || (event.repeat && !"jk".includes(command.key))) return;
    event.preventDefault();
    command.run();
  }

  async #dismiss(pictures) {
    const group = this.#group;
    try {
      await request("duplicates/dismiss", {}, { json: { group: group.id, pictures: pictures.map(({ id }) => id) } });
      toast("Marked as not duplicates.");
      this.#keepOnly(group, (picture) => !pictures.includes(picture));
    } catch (error) {
      toast(error.message);
    }
  }

  #confirmTrash() {
    const group = this.#group;
    const spare = spareOf(group);
    const dialog = openDialog({ class: "confirm", role: "alertdialog", "aria-labelledby": "question" },
      h("h2", { id: "question" }, `Move ${counted(spare.length, "file")} to the trash?`),
      h("ul", {}, spare.map(({ path }) => h("li", {}, path))),
      h("p", {}, `${group.keep.name} stays where it is. This frees ${totalSize(spare)}.`),
      h("footer", {},
        button(null, "Cancel", () => dialog.close(), { autofocus: true }),
        button("trash", "Move to trash", () => (dialog.close(), this.#trash(group)), { class: "danger" })));
  }

  async #trash(group) {
    try {
      const json = { group: group.id, pictures: spareOf(group).map(({ id }) => id) };
      const { moved, skipped } = await ask("duplicates/trash", {}, { json });
      const left = skipped.length ? ` Left ${counted(skipped.length, "file")}: ${skipped[0].reason}` : "";
      toast(`Moved ${counted(moved.length, "file")} to the trash.${left}`);
      this.#keepOnly(group, ({ path }) => !moved.includes(path));
    } catch (error) {
      toast(error.message);
    }
  }

  #keepOnly(group, stays) {
    group.others = group.others.filter(stays);
    this.#groups = this.#groups.filter(({ others }) => others.length);
    this.#go(this.#at);
  }
}
