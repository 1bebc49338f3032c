// A dialog is part of the address too, so Back closes it and reloading keeps it.

import { h, iconButton } from "./dom.js";
import { adjust, currentRoute } from "./route.js";

let shown;

// Opens or closes the one that the address names. An opener gives nothing while it lacks what to show.
export function followDialogs(openers) {
  const name = currentRoute().dialog;
  if (shown && shown.name !== name) {
    shown.dialog.close();
    shown = null;
  }
  const dialog = !shown && Object.hasOwn(openers, name) && openers[name]();
  if (!dialog) return;
  shown = { name, dialog };
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (shown?.dialog !== dialog) return;
    if (history.state?.opensDialog) history.back();
    else adjust({ dialog: null, show: null });
  });
  document.body.append(dialog);
  dialog.showModal();
}

export function sheet(title, ...children) {
  const dialog = h("dialog", { class: "sheet-dialog", "aria-label": title },
    h("header", {}, h("h2", {}, title), iconButton("close", "Close", () => dialog.close())), ...children);
  return dialog;
}
