// The header's controls: the views, what to search for, and what narrows it down.

import { ask } from "./api.js";
import { fill, find, h, icon, toast } from "./dom.js";
import { rememberUpload } from "./query.js";
import { adjust, change, currentRoute, linkTo } from "./route.js";
import { status } from "./status.js";

const FILTERS = ["taken", "camera"];
let shown = {};

export function showHeader(route) {
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.href = linkTo(tab.dataset.view);
    tab.ariaCurrent = tab.dataset.view === route.view ? "page" : null;
  }
  // Only what has changed, since the reader may be typing.
  for (const name of ["text", "folder", "order", ...FILTERS]) if (route[name] !== shown[name]) find(`#${name}`).value = route[name] ?? "";
  shown = route;
  find("#text").placeholder = route.id || route.upload ? "Add words to this picture" : "Describe a picture";
  find("#order").hidden = route.view !== "library";
  if (["folder", ...FILTERS].some((name) => route[name])) showFilters(true);
}

function showFilters(open) {
  find("#filters").classList.toggle("open", open);
  find("#filter").ariaExpanded = open;
}

// The chosen folder is followed if it was renamed, and let go if it has gone.
export async function listFolders() {
  const [folders, cameras] = await Promise.all([ask("folders"), ask("cameras")]);
  const { folder } = currentRoute();
  if (folder && !folders.some(({ id }) => id === folder)) {
    const heir = await ask(`folders/${encodeURIComponent(folder)}`).catch(() => null);
    if (!heir) toast("The chosen folder is no longer there, so all are shown.");
    adjust({ folder: heir?.id });
  }
  const roots = status.now?.folders ?? [];
  const options = folders.flatMap(({ id, path }) => {
    if (roots.length !== 1) return h("option", { value: id }, path);
    return path === roots[0] ? [] : h("option", { value: id }, path.slice(roots[0].length + 1));
  });
  const select = find("#folder");
  const listed = folders.map(({ id }) => id).join();
  if (select.dataset.lists !== listed) fill(select, h("option", { value: "" }, "All folders"), options);
  select.dataset.lists = listed;
  select.value = currentRoute().folder ?? "";
  select.hidden = !options.length;
  if (find("#cameras").children.length !== cameras.length) fill(find("#cameras"), cameras.map((value) => h("option", { value })));
}

async function searchByFile(file) {
  if (!file) return;
  if (file.size > status.now?.max_upload) return toast(`That file is larger than ${status.now.max_upload / 1e6} MB.`);
  try {
    location.hash = linkTo("search", { upload: await rememberUpload(file) });
  } catch {
    toast(`${file.name} cannot be read.`);
  }
}

find("#words").onsubmit = (event) => {
  event.preventDefault();
  const [text, route] = [find("#text").value.trim(), currentRoute()];
  if (route.view === "search" && (text || route.id || route.upload)) change({ text, find: null, at: null, top: null });
  else location.hash = text ? linkTo("search", { text }) : linkTo("library");
};
for (const name of ["folder", "order", ...FILTERS]) {
  find(`#${name}`).onchange = ({ target }) => change({ [name]: target.value.trim(), at: null });
}
fill(find("#filter"), icon("filter"));
find("#filter").onclick = () => showFilters(find("#filter").ariaExpanded !== "true");
fill(find("#choose"), icon("picture"), h("span", {}, "Search by picture"));
find("#choose").onclick = () => find("#file").click();
find("#file").onchange = ({ target }) => searchByFile(target.files[0]).then(() => (target.value = ""));
addEventListener("paste", (event) => searchByFile(event.clipboardData.files[0]));
addEventListener("dragover", (event) => {
  event.preventDefault();
  find("#drop").hidden = !event.dataTransfer.types.includes("Files");
});
find("#drop").ondragleave = () => (find("#drop").hidden = true);
addEventListener("drop", (event) => {
  event.preventDefault();
  find("#drop").hidden = true;
  searchByFile(event.dataTransfer.files[0]);
});
