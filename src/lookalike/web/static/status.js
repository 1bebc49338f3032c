// The server's state, polled, and shown in the header.

import { ask, send } from "./api.js";
import { counted, find, toast } from "./dom.js";
import { change } from "./route.js";

// It fires "poll" after each answer, and "change" when what a view shows may be out of date.
export const status = Object.assign(new EventTarget(), { now: null });

export const jobInWords = ({ title, progress }) =>
  progress?.total ? `${progress.stage} ${progress.done.toLocaleString()} of ${progress.total.toLocaleString()}` : `${title}…`;

export const cancel = (job) => send(`jobs/${job}/cancel`).then(look, (error) => toast(error.message));

// A folder's name, from the served folder on.
export function folderOf(path) {
  const folder = path.replace(/[\\/][^\\/]*$/, "");
  const root = status.now?.folders.find((one) => `${folder}/`.startsWith(`${one}/`) || folder.startsWith(`${one}\\`));
  return root ? folder.slice(root.search(/[^\\/]*$/)) : folder;
}

let wasDown = false;
let asked = 0;

async function look() {
  const turn = ++asked;
  try {
    const now = await ask("status");
    if (turn !== asked) return;
    const before = status.now;
    status.now = now;
    draw(now);
    status.dispatchEvent(new Event("poll"));
    const fields = ["version", "indexing", "paused", "jobs_ended"];
    if (wasDown || (before && fields.some((field) => before[field] !== now[field]))) status.dispatchEvent(new Event("change"));
    wasDown = false;
  } catch (error) {
    wasDown = true;
    draw({ problem: error.message, jobs: [], away: [] });
  }
}

export async function poll() {
  await look();
  setTimeout(poll, document.hidden ? 5000 : 800);
}

function draw({ problem, notice, pictures, skipped, ignored, jobs, away, indexing, paused }) {
  // A rescan that finds nothing is not worth a word.
  const job = jobs.findLast(({ title, progress }) => title !== "Indexing" || indexing || progress?.total);
  const trouble = away.length ? `${away[0]} is not there` : problem;
  const [line, bar, action] = ["#status", "#progress", "#status-action"].map(find);
  line.textContent = trouble ?? (job ? jobInWords(job) : counted(pictures, "picture"));
  line.title = trouble ?? notice ?? "";
  line.classList.toggle("problem", Boolean(trouble));
  bar.hidden = !job;
  if (job?.progress?.total) bar.value = job.progress.done / job.progress.total;
  else bar.removeAttribute("value");

  const passedOver = [skipped && `${skipped.toLocaleString()} skipped`, ignored && counted(ignored, "other file")].filter(Boolean);
  const [label, run] = job ? ["Cancel", () => cancel(job.id)]
    : paused ? ["Go on indexing", () => send("indexing/resume").then(look)]
    : [passedOver.join(", "), () => change({ dialog: "skipped" })];
  if (action.textContent !== label) action.textContent = label;
  action.hidden = !label;
  action.onclick = run;
}
