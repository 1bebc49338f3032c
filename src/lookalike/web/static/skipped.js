// The files that are not among the pictures, and why.

import { ask } from "./api.js";
import { sheet } from "./dialogs.js";
import { counted, fileList, fill, h } from "./dom.js";
import { status } from "./status.js";

export function skippedDialog() {
  const body = h("div", { class: "body" });
  const section = (title, files, total) => files.length > 0 && [
    h("h3", {}, title, " ", h("small", {}, files.length < total ? `the first ${files.length} of ${total.toLocaleString()}` : String(files.length))),
    fileList(files.map(({ path, reason }) => [path, reason])),
  ];
  ask("skipped").then(
    ({ skipped, ignored, excluded, in_cloud }) => fill(body,
      section("Could not be read", skipped, status.now.skipped),
      section("Other files", ignored, status.now.ignored),
      in_cloud > 0 && h("p", {}, `Left alone: ${counted(in_cloud, "file")} only in the cloud.`),
      excluded.map((patterns) => h("p", {}, `Passed over, as you asked: ${patterns}.`)),
      h("p", { class: "faint" }, "Hidden files and folders are not looked at.")),
    (error) => fill(body, h("p", { role: "alert" }, error.message)),
  );
  return sheet("Files that are not shown", body);
}
