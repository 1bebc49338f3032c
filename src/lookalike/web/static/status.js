// The server's state, polled, and shown in the header.

import { ask } from "./api.js";
import { counted } from "./dom.js";

export const status = Object.assign(new EventTarget(), { now: null });

export const workInWords = ({ stage, done, total }) =>
  total ? `${stage} ${done.toLocaleString()} of ${total.toLocaleString()}` : `${stage}…`;

export async function poll() {
  const [line, bar] = [document.querySelector("#status"), document.querySelector("#progress")];
  const before = status.now;
  try {
    const now = (status.now = await ask("status"));
    const work = now.indexing || now.progress?.total ? now.progress : null;
    const summary = counted(now.pictures, "picture") + (now.skipped ? `, ${now.skipped.toLocaleString()} skipped` : "");
    line.textContent = now.problem ?? (work ? workInWords(work) : summary);
    line.title = now.problem ?? now.notice ?? (now.skipped ? "lookalike status says why files were skipped" : "");
    line.classList.toggle("problem", Boolean(now.problem));
    bar.hidden = !work;
    if (work?.total) bar.value = work.done / work.total;
    else bar.removeAttribute("value");
    status.dispatchEvent(new Event("poll"));
    if (before && ["pictures", "version", "indexing"].some((field) => before[field] !== now[field])) {
      status.dispatchEvent(new Event("change"));
    }
  } catch (error) {
    line.textContent = line.title = error.message;
    line.classList.add("problem");
  }
  setTimeout(poll, document.hidden ? 5000 : 800);
}

// Shows in a notice how the server's long work is going.
export function followWork(notice, signal) {
  const show = () => status.now.progress?.total && (notice.querySelector("p").textContent = workInWords(status.now.progress));
  status.addEventListener("poll", show, { signal });
  return notice;
}
