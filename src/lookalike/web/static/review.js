// The groups at one level with their decisions, and the way back from each step. It draws nothing.

import { ask, send } from "./api.js";
import { asItIs } from "./decisions.js";

export class Review {
  groups = [];
  coverage;
  #undoing = [];
  #edits = 0;

  constructor(level) {
    this.level = level;
  }

  // An answer that a decision has overtaken is asked for again.
  async load(parameters, signal) {
    let [edits, answer] = [];
    do {
      edits = this.#edits;
      answer = await ask("review", { ...parameters, level: this.level }, { signal });
    } while (edits !== this.#edits);
    ({ groups: this.groups, coverage: this.coverage } = answer);
  }

  async decide(decisions) {
    const ids = new Set(decisions.map(({ group }) => group));
    const groups = this.groups.filter(({ id }) => ids.has(id));
    const before = groups.map(asItIs);
    await this.#store(decisions);
    this.#undoing.push({ at: groups[0].keep.id, run: () => this.#store(before) });
  }

  async dismiss(group, files) {
    const { id } = await send("review/dismiss", { level: this.level }, { group: group.id, pictures: files?.map((file) => file.id) });
    this.#edits++;
    this.#undoing.push({ at: group.keep.id, run: () => send(`history/dismissals/${id}/undo`) });
  }

  get canUndo() {
    return this.#undoing.length > 0;
  }

  // Returns a file of the group that the step was about.
  async undo() {
    const { at, run } = this.#undoing.pop();
    await run();
    return at;
  }

  forgetSteps() {
    this.#undoing = [];
  }

  async #store(decisions) {
    const changed = new Map((await send("review/decisions", { level: this.level }, decisions)).map((group) => [group.id, group]));
    this.#edits++;
    this.groups = this.groups.map((group) => changed.get(group.id) ?? group);
  }
}
