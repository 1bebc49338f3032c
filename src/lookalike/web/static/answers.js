// Answers that follow the index, and say what they cover.

import { button, counted, h, notice, sizeInWords } from "./dom.js";
import { cancel, jobInWords, status } from "./status.js";

const PARTIAL_MS = 4000; // between looks at an answer that a job is still adding to

// Holds a view's current question. `load(work, signal)` asks and draws, and runs again whenever the index changes.
export class Question {
  #key;
  #asking;

  // Returns whether it is a new one.
  put(key, load) {
    if (this.#key === JSON.stringify(key)) return false;
    this.drop();
    this.#key = JSON.stringify(key);
    const { signal } = (this.#asking = new AbortController());
    let [running, next, timer] = [false, null, null];
    this.again = async (work = "ask") => {
      next = next === "start" ? next : work;
      if (running) return;
      running = true;
      while (next && !signal.aborted) {
        const now = next;
        next = null;
        const coverage = await load(now, signal);
        clearTimeout(timer);
        if (coverage?.job) timer = setTimeout(() => signal.aborted || this.again(), PARTIAL_MS);
      }
      running = false;
    };
    status.addEventListener("change", () => this.again(), { signal });
    this.again();
    return true;
  }

  drop() {
    this.#asking?.abort();
    this.#key = null;
  }
}

export const isFinal = ({ pictures, total, is_outdated }) =>
  pictures === total && !is_outdated && !status.now?.indexing && !status.now?.paused && !status.now?.away.length;

// Such as "among 200 of 1,000 pictures so far", with a way to get the rest.
export function coverageNote(coverage, start) {
  const { pictures, total, cost, problem, is_outdated } = coverage;
  const amount = pictures < total ? `${pictures.toLocaleString()} of ${counted(total, "picture")}` : counted(total, "picture");
  const pending = status.now?.away.length ? ", without a folder that is not there"
    : is_outdated ? ", before the latest changes" : isFinal(coverage) ? "" : " so far";
  return h("small", { class: "coverage" }, `among ${amount}${pending}`, problem && ` (${problem})`,
    cost && button(null, `Go on (${timeInWords(cost.seconds)})`, start, { class: "quiet", "data-key": "start" }));
}

// What shows in place of an answer that has nothing to go by yet. `purpose` is such as "Search by text".
export function pending({ job, cost, problem }, purpose, start) {
  if (problem) return notice("warning", "That did not work", problem, button(null, "Try again", start));
  if (cost) return notice("clock", `${purpose} needs some preparing`, costInWords(cost), button(null, "Start", start, { class: "primary", "data-key": "start" }));
  const waiting = notice("busy", purpose, "Preparing…", job && button(null, "Cancel", () => cancel(job), { "data-key": "cancel" }));
  const follow = () => {
    const running = status.now?.jobs.find(({ id }) => id === job);
    if (running) waiting.querySelector("p").textContent = jobInWords(running);
    status.addEventListener("poll", () => waiting.isConnected && follow(), { once: true });
  };
  follow();
  return waiting;
}

function costInWords({ download, pictures, seconds }) {
  const steps = [
    download && `downloads a model of ${sizeInWords(download)}`,
    pictures && `reads ${counted(pictures, "picture")}, which takes ${timeInWords(seconds)}`,
  ].filter(Boolean);
  return `${steps.length ? `It ${steps.join(", and ")}. ` : ""}You can cancel, or do other things meanwhile. You are asked only once.`;
}

const timeInWords = (seconds) =>
  seconds < 45 ? "under a minute"
    : `about ${seconds < 5400 ? counted(Math.round(seconds / 60), "minute") : counted(Math.round(seconds / 3600), "hour")}`;
