// Starts the page, and shows the view that the address names.

import { followDialogs } from "./dialogs.js";
import { fill, find } from "./dom.js";
import { DuplicatesView } from "./duplicates.js";
import { listFolders, showHeader } from "./header.js";
import { LibraryView } from "./library.js";
import { currentRoute } from "./route.js";
import { SearchView } from "./search.js";
import { skippedDialog } from "./skipped.js";
import { poll, status } from "./status.js";

const search = new SearchView();
const views = { library: new LibraryView(), search, colors: search, duplicates: new DuplicatesView() };
let shown;

function show() {
  const route = currentRoute();
  const view = Object.hasOwn(views, route.view) ? views[route.view] : views.library;
  if (view !== shown) {
    shown?.leave();
    fill(find("main"), (shown = view).element);
  }
  showHeader(route);
  view.show(route);
  followDialogs({ skipped: skippedDialog, ...view.dialogs });
}

// The second click of a double click would land on whatever the first has put there. Not every device counts clicks.
let lastClick;
addEventListener("click", (event) => {
  const { detail, timeStamp, x, y, target } = event;
  const isSecond = detail > 1 || (detail && timeStamp - lastClick?.timeStamp < 300 && Math.hypot(x - lastClick.x, y - lastClick.y) < 3);
  lastClick = event;
  if (!isSecond || !target.closest?.("a, button:not([data-repeats])")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
addEventListener("hashchange", show);

const followFolders = () => listFolders().catch(() => {}); // the header says why the server fails
status.addEventListener("change", followFolders);
await poll();
await followFolders();
show();
