// The colors to search by, each with its share of the picture.

import { h, iconButton } from "./dom.js";

const MOST = 6;
const SUGGESTIONS = {
  Red: "#d62828", Orange: "#f58a1f", Yellow: "#f7d032", Green: "#3f8f3a", Teal: "#1fb5ad", Blue: "#2f7fe0",
  Purple: "#7a45c2", Pink: "#f0679f", Brown: "#7a5230", White: "#ffffff", Grey: "#8a8a8a", Black: "#111111",
};

export function paletteEditor(specifications, apply) {
  const colors = specifications.map((text) => text.split(":")).map(([color, share]) => ({ color, share: Number(share) || 50 }));
  const save = (list) => apply(list.map(({ color, share }) => `${color}:${share}`));
  const total = colors.reduce((sum, { share }) => sum + share, 0);

  // Shares never pass 100 in all: the others give way.
  function set(changed, share) {
    const others = colors.filter((one) => one !== changed);
    const factor = Math.min(1, (100 - share) / others.reduce((sum, one) => sum + one.share, 0));
    for (const one of others) one.share = Math.max(1, Math.floor(one.share * factor));
    changed.share = share;
    save(colors);
  }

  function add(color) {
    colors.push({ color });
    set(colors.at(-1), colors.length === 1 ? 60 : Math.max(100 - total, Math.floor(100 / (colors.length + 1))));
  }

  const row = (one, at) => h("div", { class: "share" },
    h("input", {
      type: "color", value: one.color, "aria-label": `Color ${at + 1}`, "data-key": `color${at}`,
      onchange: ({ target }) => set(Object.assign(one, { color: target.value }), one.share),
    }),
    h("input", {
      type: "range", min: 5, max: 100, step: 5, value: one.share, "aria-label": `Share of color ${at + 1}`,
      "data-key": `share${at}`, style: { accentColor: one.color },
      oninput: ({ target }) => (target.nextSibling.textContent = `${target.value}%`),
      onchange: ({ target }) => set(one, Number(target.value)),
    }),
    h("output", {}, `${one.share}%`),
    iconButton("close", `Remove color ${at + 1}`, () => save(colors.filter((other) => other !== one))));

  return [
    h("h1", {}, "Search by color"),
    h("div", { class: "mix", "aria-hidden": "true" },
      colors.map(({ color, share }) => h("span", { style: { backgroundColor: color, width: `${share}%` } }))),
    ...colors.map(row),
    h("div", { class: "swatches", role: "group", "aria-label": "Add a color" },
      Object.entries(SUGGESTIONS).map(([name, color]) => h("button", {
        title: name, "aria-label": `Add ${name.toLowerCase()}`, "data-key": name, style: { background: color },
        disabled: colors.length >= MOST, onclick: () => add(color),
      }))),
  ];
}
