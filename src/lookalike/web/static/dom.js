// Small building blocks. Text always goes in as text nodes, so a file name can never become markup.

const SVG_TAGS = new Set(["svg", "path", "polygon", "line", "rect", "image"]);

export function h(tag, attributes = {}, ...children) {
  const namespace = SVG_TAGS.has(tag) ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml";
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...children.flat(Infinity).filter(Boolean));

export const find = (selector) => document.querySelector(selector);

const ICONS = {
  close: "M6 6l12 12M18 6L6 18",
  left: "M15 5l-7 7 7 7",
  right: "M9 5l7 7-7 7",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  check: "M5 13l4 4L19 7",
  search: "M11 4a7 7 0 100 14 7 7 0 000-14zM16 16l5 5",
  picture: "M4 5h16v14H4zM4 16l5-5 4 4 3-2 4 3M15.5 9h.01",
  crop: "M7 3v14h14M3 7h14v14",
  expand: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  flip: "M4 8h15l-4-4M20 16H5l4 4",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  clock: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 2",
  undo: "M9 5L4 10l5 5M4 10h11a5 5 0 010 10h-3",
  filter: "M4 6h16M7 12h10M10 18h4",
  warning: "M12 4l9 16H3zM12 10v4M12 17h.01",
};

export const icon = (name) =>
  h("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));

export const button = (name, label, onclick, attributes = {}) =>
  h("button", { onclick, ...attributes }, name && icon(name), h("span", {}, label));

export const iconButton = (name, label, onclick, attributes = {}) =>
  h("button", { class: "round", onclick, title: label, "aria-label": label, ...attributes }, icon(name));

export const choices = (label, options, chosen, choose) =>
  h("div", { class: "choices", role: "group", "aria-label": label },
    Object.entries(options).map(([value, text]) =>
      h("button", { "aria-pressed": String(value === chosen), "data-key": value, onclick: () => choose(value) }, text)));

export const notice = (name, title, text, ...actions) =>
  h("div", { class: "notice", role: name === "warning" ? "alert" : "status" },
    name === "busy" ? h("div", { class: "spinner" }) : icon(name), h("h2", {}, title), h("p", {}, text), actions);

export const failure = (error, retry) =>
  notice("warning", "That did not work", error.message,
    h("div", { class: "steps" }, button(null, "Try again", retry), h("a", { class: "button", href: "#" }, "Go to the library")));

export const definitions = (entries) => h("dl", {}, entries.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));

export const fileList = (entries) =>
  h("ul", { class: "files", tabindex: 0 }, entries.map(([path, remark]) => h("li", {}, path, remark && h("small", {}, remark))));

// Replaces an element's contents, and keeps the keyboard on the control that it was on.
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, ...children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

const drawn = new WeakMap();

// Likewise, but only if what they are drawn from has changed, so that a refresh disturbs no drag or click.
export function redraw(element, source, draw) {
  if (drawn.get(element) === JSON.stringify(source)) return false;
  drawn.set(element, JSON.stringify(source));
  refill(element, draw());
  return true;
}

let toastTimer;
export function toast(text) {
  const element = find("#toast");
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), 6000);
}

export const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString()} ${count === 1 ? noun : plural}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const sizeInWords = (size) =>
  size >= 1e9 ? `${(size / 1e9).toFixed(1)} GB` : size >= 1e6 ? `${(size / 1e6).toFixed(1)} MB` : `${Math.max(1, Math.round(size / 1e3))} kB`;
export const totalSize = (files) => sizeInWords(files.reduce((sum, { size }) => sum + size, 0));
export const sizeOf = ({ width, height, size, format }) => `${width ? `${width} × ${height}, ` : ""}${sizeInWords(size)}, ${format}`;
export const takenInWords = ({ taken }) => taken ?? "Unknown";
export const dateInWords = (seconds) =>
  new Date(1000 * seconds).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
