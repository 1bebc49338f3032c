// Review duplicates, one group at a time. Nothing moves until the last step.

import { coverageNote, isFinal, pending, Question } from "./answers.js";
import { ask } from "./api.js";
import { clearDialog, historyDialog } from "./clearing.js";
import * as decisions from "./decisions.js";
import { filesOf, isDecided, leaving } from "./decisions.js";
import { followDialogs } from "./dialogs.js";
import { button, choices, counted, failure, h, icon, notice, redraw, toast, totalSize } from "./dom.js";
import { flipperDialog } from "./flipper.js";
import { members, preview } from "./members.js";
import { Review } from "./review.js";
import { adjust, change, currentRoute, selectionOf } from "./route.js";

const LEVELS = { exact: "Identical", same: "Same picture", edited: "Edited", similar: "Bursts" };
const LISTED = 60; // groups on either side of the current one

export class DuplicatesView {
  #bar = h("div", { class: "bar" });
  #list = h("nav", { "aria-label": "Groups" });
  #main = h("div", { class: "group" });
  element = h("section", { class: "duplicates" }, this.#bar, h("div", { class: "review" }, this.#list, this.#main));
  #question = new Question();
  #review;
  #error;
  #at = 0;
  #tags = {}; // of the group that is shown
  #steps = Promise.resolve();

  dialogs = {
    compare: () => this.#group && flipperDialog(filesOf(this.#group), Number(currentRoute().show)),
    clear: () => this.#review.coverage?.is_answered && clearDialog(this.#review.level, () => this.#afterMoving()),
    history: () => historyDialog(() => this.#afterMoving()),
  };

  constructor() {
    addEventListener("keydown", (event) => this.element.isConnected && this.#onKey(event));
  }

  show(route) {
    document.title = "Duplicates – Lookalike";
    const level = Object.hasOwn(LEVELS, route.level) ? route.level : "same";
    if (level !== this.#review?.level) [this.#review, this.#at] = [new Review(level), 0];
    const review = this.#review;
    this.#question.put([level, selectionOf(route)], async (work, signal) => {
      this.#error = await review.load({ ...selectionOf(route), work }, signal).catch((error) => error);
      if (signal.aborted) return;
      this.#tags.isStale = true;
      this.#draw();
      followDialogs(this.dialogs);
      return review.coverage;
    });
    this.#draw();
  }

  leave() {
    this.#question.drop();
    this.#review = null;
  }

  get #group() {
    return this.#review.groups[this.#at];
  }

  #draw() {
    if (!this.#review) return;
    const { groups, coverage } = this.#review;
    // The address names a file, since groups come and go. If its group has gone, the next takes its place.
    const file = Number(currentRoute().at);
    const named = file ? groups.findIndex((group) => filesOf(group).some(({ id }) => id === file)) : 0;
    this.#at = named >= 0 ? named : Math.max(0, Math.min(this.#at, groups.length - 1));
    this.#drawBar();
    this.#drawList();
    if (this.#error || !this.#group) return redraw(this.#main, [this.#error?.message, coverage, coverage && isFinal(coverage)], () => this.#noGroup());
    this.#loadTags(this.#group);
    const scrolled = this.#main.dataset.group === this.#group.id && this.#main.firstChild.scrollTop;
    redraw(this.#main, [this.#group, this.#tags.found], () => [members(this.#group, this.#tags.found, this.#onFiles(this.#group.id)), this.#actions()]);
    this.#main.dataset.group = this.#group.id;
    this.#main.firstChild.scrollTop = scrolled || 0;
    if (!file && !currentRoute().dialog) adjust({ at: this.#group.keep.id });
  }

  #noGroup() {
    const { coverage } = this.#review;
    const start = () => this.#question.again("start");
    if (this.#error) return failure(this.#error, () => this.#question.again());
    if (!coverage?.is_answered) return pending(coverage ?? {}, "Looking for duplicates", start);
    if (!isFinal(coverage)) return notice("clock", "No duplicates so far", "Not every picture has been compared yet.");
    const isNarrowed = Object.values(selectionOf(currentRoute())).some(Boolean);
    return notice("check", "No duplicates", `None of this kind was found${isNarrowed ? " for the chosen pictures, here or elsewhere" : ""}.`);
  }

  #drawBar() {
    const { groups, coverage, level, canUndo } = this.#review;
    const [going, spare] = [groups.flatMap(leaving), groups.flatMap(decisions.undecidedSpare)];
    const [place, decided] = [`Group ${this.#at + 1} of ${groups.length.toLocaleString()}`, groups.filter(isDecided).length];
    redraw(this.#bar, [level, place, decided, going.map(({ id }) => id), spare.length, canUndo, coverage, coverage && isFinal(coverage)], () => [
      choices("Kind of duplicate", LEVELS, level, (chosen) => change({ level: chosen, at: null })),
      h("p", { role: "status" }, this.#group && `${place}, ${decided.toLocaleString()} decided`,
        coverage?.is_answered && coverageNote(coverage, () => this.#question.again("start"))),
      h("div", { class: "steps" },
        button("undo", "Undo", () => this.#undo(), { disabled: !canUndo, "data-key": "undo", title: "U", "aria-label": "Undo", class: "small" }),
        button("clock", "History", () => change({ dialog: "history" }), { "data-key": "history", "aria-label": "History", class: "small" }),
        button("check", `Accept all ${spare.length ? `${spare.length.toLocaleString()} ` : ""}spare`, () => this.#acceptAll(),
          { disabled: !spare.length, "data-key": "all" }),
        button("trash", going.length ? `Clear ${counted(going.length, "file")}, ${totalSize(going)}…` : "Clear…", () => change({ dialog: "clear" }),
          { disabled: !going.length, class: "primary", "data-key": "clear", title: "C" })),
    ]);
  }

  #drawList() {
    const first = Math.max(0, this.#at - LISTED);
    const listed = this.#review.groups.slice(first, this.#at + LISTED);
    const entry = (group, offset) =>
      h("button", { "aria-current": String(first + offset === this.#at), tabindex: -1, onclick: () => adjust({ at: group.keep.id }) },
        preview(group.keep, ""),
        h("span", {}, h("b", {}, group.keep.name),
          h("small", {}, counted(group.others.length + 1, "file"), leaving(group).length > 0 && `, ${leaving(group).length} to clear`)),
        isDecided(group) && icon("check"));
    this.#list.hidden = !listed.length;
    if (redraw(this.#list, [this.#at, listed], () => listed.map(entry))) {
      this.#list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }

  #loadTags({ id }) {
    if (this.#tags.group === id && !this.#tags.isStale) return;
    const tags = (this.#tags = { group: id, found: this.#tags.group === id ? this.#tags.found : null });
    ask(`review/groups/${id}`, { level: this.#review.level }).then((found) => {
      tags.found = found;
      this.#draw();
    }, () => {}); // the group has changed, and is about to be drawn again
  }

  get #commands() {
    const onward = (decide) => () => this.#step(async () => {
      await this.#review.decide([decide(this.#group)]);
      this.#move(1);
    });
    return [
      { key: "k", icon: "left", label: "Previous", run: () => this.#step(() => this.#move(-1)), also: ["ArrowUp", "ArrowLeft"], repeats: true },
      { key: "j", icon: "right", label: "Next", run: () => this.#step(() => this.#move(1)), also: ["ArrowDown", "ArrowRight"], repeats: true },
      { key: "f", icon: "flip", label: "Compare", run: () => this.#step(() => change({ dialog: "compare" })) },
      { key: "n", icon: "close", label: "Not duplicates", run: () => this.#step(() => this.#dismiss(this.#group)) },
      { key: "r", label: "Reset", run: () => this.#step(() => this.#review.decide([decisions.undecided(this.#group)])) },
      { key: "s", label: "Keep all", run: onward(decisions.keepingAll) },
      { key: "d", label: "Only the keeper", run: onward(decisions.clearingAll) },
      { key: "a", icon: "check", label: "Accept", run: onward(decisions.accepted) },
    ];
  }

  #actions() {
    return h("div", { class: "actions" }, this.#commands.map(({ key, icon: name, label, run, repeats }) =>
      h("button", { class: name, onclick: run, "data-key": key, "data-repeats": repeats, "aria-keyshortcuts": key, "aria-label": label },
        name && icon(name), h("span", {}, label), h("kbd", {}, key))));
  }

  #onFiles(groupId) {
    const step = (work) => this.#step(() => {
      const group = this.#review.groups.find(({ id }) => id === groupId);
      return group && work(group);
    });
    return {
      decideOn: (file, goes) => step((group) => this.#review.decide([decisions.withFile(group, file, goes)])),
      makeKeeper: (file) => step((group) => this.#review.decide([decisions.withKeeper(group, file)])),
      dismiss: (files) => step((group) => this.#dismiss(group, files)),
    };
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open], select:focus, input:focus")) return;
    const command = this.#group && this.#commands.find(({ key, also = [] }) => [key, ...also].includes(event.key));
    const digit = event.code.match(/^Digit([2-9])$/)?.[1];
    const onFile = digit && (() => this.#step(() => {
      const [group, file] = [this.#group, this.#group?.others[digit - 2]];
      return file && this.#review.decide([event.shiftKey ? decisions.withKeeper(group, file) : decisions.withFile(group, file, !decisions.goes(group, file))]);
    }));
    const run = command?.run ?? onFile ?? { u: () => this.#undo(), c: () => this.#step(() => change({ dialog: "clear" })) }[event.key];
    if (!run || (event.repeat && !command?.repeats)) return;
    event.preventDefault();
    run();
  }

  // Steps take turns, so quick keys act on the groups in the order in which they are shown.
  #step(work) {
    const review = this.#review;
    this.#steps = this.#steps.then(() => review === this.#review && work()).catch((error) => {
      toast(error.message);
      this.#question.again();
    }).then(() => this.#draw());
  }

  #move(by) {
    const next = this.#review.groups[this.#at + by];
    if (next) adjust({ at: next.keep.id });
  }

  #acceptAll() {
    this.#step(() => {
      const open = this.#review.groups.filter((group) => decisions.undecidedSpare(group).length);
      return open.length && this.#review.decide(open.map(decisions.withSpareCleared));
    });
  }

  async #dismiss(group, files) {
    await this.#review.dismiss(group, files);
    toast("Marked as not duplicates. Undo or History takes it back.");
    await this.#review.load({ ...selectionOf(currentRoute()), work: "ask" });
  }

  #undo() {
    this.#step(async () => {
      if (!this.#review.canUndo) return;
      adjust({ at: await this.#review.undo() });
      this.#question.again();
    });
  }

  #afterMoving() {
    this.#review?.forgetSteps();
    if (this.#review) this.#question.again();
  }
}
