// The query picture: where it comes from, and the box that picks a part of it.

import { ask, imageUrl, request } from "./api.js";
import { h } from "./dom.js";

const uploads = new Map(); // they live in this tab only

// Its bytes are read now, since the file may be moved later.
export async function rememberUpload(file) {
  const key = crypto.randomUUID().slice(0, 8);
  uploads.set(key, { file: new Blob([await file.arrayBuffer()]), name: file.name || "Pasted picture" });
  return key;
}

export async function loadQuery({ id, upload }, signal) {
  if (!upload) {
    const picture = await ask(`pictures/${encodeURIComponent(id)}`, {}, { signal });
    return { ...picture, url: imageUrl(picture, 900) };
  }
  const query = uploads.get(upload);
  if (!query) throw new Error("Uploads are not kept. Drop, paste or choose that picture again.");
  if (!query.url) {
    const response = await request("preview", { side: 900 }, { file: query.file, signal });
    [query.width, query.height] = response.headers.get("Picture-Size").split("x").map(Number);
    query.url = URL.createObjectURL(await response.blob());
  }
  return query;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Drag on the picture to pick a region. With the box focused, arrows move it and Shift with arrows sizes it.
export function regionPicker({ url, name, width, height }, region, pick) {
  let area = region?.split(",").map(Number);
  let start;
  const box = h("div", {
    class: "box", tabindex: 0, role: "application", "data-key": "box", onkeydown: nudge,
    "aria-label": "Region. Arrow keys move it; Shift with arrow keys resizes it.",
  });
  const frame = h("div", { class: "frame", style: { maxWidth: `calc(var(--query-height) * ${width / height})` } },
    h("img", { src: url, alt: `Query: ${name}`, width, height, draggable: "false" }), box);

  function draw() {
    box.hidden = !area;
    if (!area) return;
    const [left, top, across, down] = area.map((value, axis) => `${(100 * value) / (axis % 2 ? height : width)}%`);
    Object.assign(box.style, { left, top, width: across, height: down });
  }

  function pointAt({ clientX, clientY }) {
    const bounds = frame.getBoundingClientRect();
    const [x, y] = [(clientX - bounds.left) / bounds.width, (clientY - bounds.top) / bounds.height];
    return [Math.round(clamp(x, 0, 1) * width), Math.round(clamp(y, 0, 1) * height)];
  }

  function nudge(event) {
    const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!move || event.altKey) return;
    event.preventDefault();
    [width, height].forEach((full, axis) => {
      const step = move[axis] * Math.ceil(full / 20);
      if (event.shiftKey) area[axis + 2] = clamp(area[axis + 2] + step, Math.ceil(full / 20), full - area[axis]);
      else area[axis] = clamp(area[axis] + step, 0, full - area[axis + 2]);
    });
    pick(area.join(","), true);
  }

  if (pick) {
    frame.classList.add("pickable");
    frame.onpointerdown = (event) => {
      start = pointAt(event);
      frame.setPointerCapture(event.pointerId);
    };
    frame.onpointermove = (event) => {
      if (!start) return;
      const [[x, y], [otherX, otherY]] = [start, pointAt(event)];
      area = [Math.min(x, otherX), Math.min(y, otherY), Math.abs(x - otherX), Math.abs(y - otherY)];
      draw();
    };
    frame.onpointerup = () => {
      start = null;
      if (area && (area[2] < width / 40 || area[3] < height / 40)) area = null;
      draw();
      pick(area?.join(","));
    };
  }
  draw();
  return frame;
}

export const middleOf = ({ width, height }) =>
  [width >> 2, height >> 2, Math.ceil(width / 2), Math.ceil(height / 2)].join(",");
