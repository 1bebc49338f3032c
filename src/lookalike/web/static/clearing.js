// The one step that moves files, and the history from which it can be taken back.

import { ask, send } from "./api.js";
import { sheet } from "./dialogs.js";
import { button, counted, dateInWords, fileList, fill, h, toast, totalSize } from "./dom.js";
import { folderOf } from "./status.js";

const placeOf = (path) => `${folderOf(path)}/${path.replace(/^.*[\\/]/, "")}`;
const problem = (error) => h("p", { role: "alert" }, error.message);
const leftBehind = (skipped, title) => skipped.length > 0 && [
  h("h3", { role: "alert" }, `${counted(skipped.length, "file")} ${title}`),
  fileList(skipped.map(({ path, reason }) => [placeOf(path), reason])),
];

// While it is at work, the button cannot be pressed again.
const once = (label, work, attributes) => button(null, label, async ({ currentTarget }) => {
  currentTarget.disabled = true;
  await work();
}, attributes);

export function clearDialog(level, afterwards) {
  const [body, footer] = [h("div", { class: "body" }), h("footer")];
  const dialog = sheet("Move to the trash", body, footer);
  const close = (label) => button(null, label, () => dialog.close(), { autofocus: true });

  async function showPlan(...above) {
    const { id, moves } = await ask("review/plan", { level });
    const [spare, overruled] = [moves.filter(({ loss }) => loss == null), moves.filter(({ loss }) => loss != null)];
    fill(body, above,
      h("p", {}, !moves.length ? "No file is marked to be cleared."
        : `${counted(moves.length, "file")} will move, which frees ${totalSize(moves.map(({ file }) => file))} once the trash is emptied.`),
      overruled.length > 0 && [
        h("h3", { class: "loss" }, `What you would lose with ${counted(overruled.length, "file")}`),
        fileList(overruled.map(({ file, loss }) => [placeOf(file.path), `it ${loss}`])),
      ],
      spare.length > 0 && [
        h("h3", {}, `Nothing is lost with ${counted(spare.length, "file")}`),
        fileList(spare.map(({ file, keeper }) => [placeOf(file.path), `${placeOf(keeper)} stays`])),
      ],
      moves.length > 0 && h("p", { class: "faint" }, "A sidecar file goes along only if the keeper has an equal one. History can restore them all."));
    fill(footer, close("Cancel"), moves.length > 0 && once(`Move ${counted(moves.length, "file")} to the trash`, () => clear(id), { class: "danger" }));
    footer.firstChild.focus();
  }

  async function clear(plan) {
    try {
      const { moved, skipped } = await send(`review/plan/${plan}`, { level });
      const done = `Moved ${counted(moved.length, "file")} to the trash.`;
      toast(done);
      if (!skipped.length) return dialog.close();
      fill(body, h("p", {}, done), leftBehind(skipped, "stayed"));
      fill(footer, close("Done"));
    } catch (error) {
      await showPlan(problem(error)).catch(fail);
    } finally {
      afterwards();
    }
  }

  const fail = (error) => fill(body, problem(error));
  showPlan().catch(fail);
  return dialog;
}

export function historyDialog(afterwards) {
  const body = h("div", { class: "body" });
  const entry = (title, paths, label, path) => h("li", {},
    h("details", {}, h("summary", {}, title), fileList(paths.map((one) => [placeOf(one)]))),
    once(label, () => takeBack(path)));

  async function show(...above) {
    const { clearings, dismissals } = await ask("history");
    fill(body, above,
      h("h3", {}, "Cleared"),
      clearings.length ? h("ul", { class: "history" }, clearings.map(({ id, time, paths, is_in_trash }) =>
        entry(`${counted(paths.length, "file")} to ${is_in_trash ? "the trash" : "a folder"}, ${dateInWords(time)}`, paths, "Restore", `clearings/${id}`)))
        : h("p", { class: "faint" }, "Nothing."),
      h("h3", {}, "Marked as not duplicates"),
      dismissals.length ? h("ul", { class: "history" }, dismissals.map(({ id, paths }) =>
        entry(`${placeOf(paths[0])} and ${counted(paths.length - 1, "other")}`, paths, "Take back", `dismissals/${id}`)))
        : h("p", { class: "faint" }, "Nothing."));
  }

  async function takeBack(path) {
    const outcome = await send(`history/${path}/undo`).then(
      (done) => done && [h("p", { role: "status" }, `Restored ${counted(done.moved.length, "file")}.`), leftBehind(done.skipped, "could not be restored")],
      problem,
    );
    afterwards();
    await show(outcome).catch(fail);
  }

  const fail = (error) => fill(body, problem(error));
  show().catch(fail);
  return sheet("History", body);
}
