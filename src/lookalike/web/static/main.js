// Starts the page, and shows the view that the address names.

import { ask } from "./api.js";
import { fill, h, icon, toast } from "./dom.js";
import { DuplicatesView } from "./duplicates.js";
import { LibraryView } from "./library.js";
import { rememberUpload } from "./query.js";
import { change, currentRoute, link, searchLink } from "./route.js";
import { SearchView } from "./search.js";
import { poll, status } from "./status.js";

const find = (selector) => document.querySelector(selector);
const search = new SearchView();
const views = { library: new LibraryView(), search, colors: search, duplicates: new DuplicatesView() };
let leaving = new AbortController();

function show() {
  leaving.abort();
  leaving = new AbortController();
  const route = currentRoute();
  const view = Object.hasOwn(views, route.view) ? views[route.view] : views.library;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.href = link({ view: tab.dataset.view, method: route.method, folder: route.folder });
    tab.ariaCurrent = tab.dataset.view === route.view ? "page" : null;
  }
  find("#folder").value = route.folder ?? "";
  if (!view.element.isConnected) fill(find("main"), view.element);
  view.show(route, leaving.signal);
}

async function listFolders() {
  const folders = await ask("folders").catch(() => []);
  const roots = status.now?.folders ?? [];
  const options = folders.flatMap(({ id, path }) => {
    if (roots.length !== 1) return h("option", { value: id }, path);
    return path === roots[0] ? [] : h("option", { value: id }, path.slice(roots[0].length + 1));
  });
  const select = find("#folder");
  if (document.activeElement === select) return;
  fill(select, h("option", { value: "" }, "All folders"), options);
  select.value = currentRoute().folder ?? "";
  select.hidden = !options.length;
}

function searchByFile(file) {
  if (!file) return;
  if (file.size > status.now?.max_upload) toast(`That file is larger than ${status.now.max_upload / 1e6} MB.`);
  else location.hash = searchLink({ upload: rememberUpload(file) });
}

fill(find("#choose"), icon("picture"), h("span", {}, "Search by picture"));
find("#choose").onclick = () => find("#file").click();
find("#file").onchange = ({ target }) => {
  searchByFile(target.files[0]);
  target.value = "";
};
find("#folder").onchange = ({ target }) => change({ folder: target.value });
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
addEventListener("hashchange", show);
status.addEventListener("change", listFolders);

await poll();
show();
listFolders();
