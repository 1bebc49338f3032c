// Flip between a group's pictures in one place and at one size, where the least difference jumps out.

import { imageUrl } from "./api.js";
import { button, h, iconButton, sizeOf } from "./dom.js";
import { folderOf } from "./status.js";

export function flipperDialog(pictures, firstId) {
  let at = Math.max(0, pictures.findIndex(({ id }) => id === firstId));
  const images = pictures.map(({ name }) => h("img", { alt: name, draggable: "false" }));
  const canvas = h("div", { class: "canvas", tabindex: 0, role: "group", "aria-label": "Picture", autofocus: true }, images);
  const title = h("p", { role: "status" });
  const zoomButton = button("expand", "Full zoom", zoom, { "aria-keyshortcuts": "z", "aria-pressed": "false" });
  const dialog = h("dialog", { class: "flipper", "aria-label": "Compare", onkeydown },
    h("header", {}, title, button("flip", "Flip", flip, { "aria-keyshortcuts": "f", "data-repeats": true }), zoomButton,
      iconButton("close", "Close", () => dialog.close())),
    canvas);
  canvas.style.setProperty("--full-width", `${Math.max(...pictures.map(({ width }) => width))}px`);
  canvas.onclick = flip;

  function draw() {
    const { name, path } = pictures[at];
    title.replaceChildren(h("b", { class: at ? "" : "kept" }, at ? "Other" : "Keeper"), ` ${name} in ${folderOf(path)}, ${sizeOf(pictures[at])}`);
    for (const near of [at, (at + 1) % pictures.length]) images[near].src ||= imageUrl(pictures[near], 16384);
    images.forEach((image, number) => image.classList.toggle("shown", number === at));
  }

  function flip() {
    at = (at + 1) % pictures.length;
    draw();
  }

  function zoom() {
    zoomButton.ariaPressed = canvas.classList.toggle("zoomed");
    canvas.scrollTo((canvas.scrollWidth - canvas.clientWidth) / 2, (canvas.scrollHeight - canvas.clientHeight) / 2);
  }

  function onkeydown(event) {
    const command = { f: flip, z: zoom, " ": event.target === canvas && flip }[event.key];
    if (!command || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    command();
  }

  draw();
  queueMicrotask(zoom); // once it is shown, and has a size
  return dialog;
}
