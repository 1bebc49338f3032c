// One picture, large, with its facts and why it matched.

import { ask, imageUrl } from "./api.js";
import { dateInWords, definitions, fill, h, icon, iconButton, percent, refill, sizeOf, takenInWords } from "./dom.js";
import { methodOf } from "./panel.js";
import { adjust, linkTo } from "./route.js";

export function viewerDialog(pictures, start, search) {
  let at = start;
  const dialog = h("dialog", {
    class: "viewer",
    onkeydown: ({ key, altKey }) => !altKey && step({ ArrowLeft: -1, ArrowRight: 1 }[key]),
  });

  function step(by) {
    if (!pictures[at + by]) return;
    const picture = pictures[(at += by)];
    if (by) adjust({ show: picture.id });
    dialog.ariaLabel = picture.name;
    refill(dialog,
      h("div", { class: "stage" },
        large(picture),
        iconButton("close", "Close", () => dialog.close(), { "data-key": "close" }),
        at > 0 && iconButton("left", "Previous", () => step(-1), { "data-key": "previous" }),
        at < pictures.length - 1 && iconButton("right", "Next", () => step(1), { "data-key": "next" })),
      h("div", { class: "facts" },
        h("h2", {}, picture.name),
        facts(picture),
        h("a", { class: "button", href: linkTo("search", { id: picture.id }) }, icon("search"), "Search by this picture"),
        picture.score != null && reasons(picture, search)));
    if (!dialog.contains(document.activeElement)) dialog.querySelector("button").focus();
  }
  step(0);
  return dialog;
}

const facts = (picture) => definitions(Object.entries({
  Size: sizeOf(picture), Taken: takenInWords(picture), Camera: picture.camera, Saved: dateInWords(picture.modified), Path: picture.path,
}).filter(([, value]) => value));

// As SVG, so that an outline keeps its place at any size. The thumbnail shows until the rest has come.
function large(picture) {
  const { width, height, name, outline } = picture;
  return h("svg", { class: "large", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": name },
    [undefined, 2400].map((side) => h("image", { href: imageUrl(picture, side), width, height, preserveAspectRatio: "none" })),
    outline && h("path", { class: "shade", d: `M0 0H${width}V${height}H0zM${outline.join(" ")}z` }),
    outline && h("polygon", { class: "outline", points: outline.join(" ") }));
}

function reasons(match, { route, query }) {
  const section = h("section", { class: "why" }, h("h3", {}, "Why it matched", h("b", {}, percent(match.score))));
  if (match.relation) {
    section.append(
      h("p", {}, `A copy: ${match.relation}. The outline shows where the query fits.`),
      h("img", { class: "original", src: query.url, alt: "The query" }));
    return section;
  }
  if (route.text && !query) {
    section.append(h("p", {}, `How well “${route.text}” describes it. From 50% up, it mostly does.`));
    return section;
  }
  const method = query ? methodOf(route) : "blend";
  const bySector = method.startsWith("cah");
  const pair = h("div", { class: "pair" });
  const explanation = !query ? "The score is how well its colors fill the shares that you set."
    : bySector ? "Each picture is reduced to a few colors, which are counted in each sector. The score compares the counts."
    : "The main colors of both. This method also weighs things that are not shown here.";
  section.append(h("p", {}, explanation), pair);
  Promise.all([
    query && ask("histogram", { id: query.id, method, region: route.region }, { file: query.file }),
    ask("histogram", { id: match.id, method }),
  ]).then(
    (both) => fill(pair, both.map((one, side) => one && histogram(one, side ? "This picture" : "Query", both.filter(Boolean)))),
    (error) => fill(pair, h("p", { role: "alert" }, error.message)),
  );
  return section;
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

function histogram({ quantized, colors, values }, title, all) {
  const sectors = values[0].length;
  const spokes = sectors > 1 ? values[0].map((_, sector) => h("i", { style: { rotate: `${-sector / sectors}turn` } })) : [];
  // Both sides show the same colors in the same rows: those that weigh most in either.
  const weight = (color) => sum(all.map((one) => sum(one.values[color])));
  const rows = [...colors.keys()].filter(weight).sort((a, b) => weight(b) - weight(a)).slice(0, 9);
  const bar = (color, value, sector) => sectors > 1
    ? h("rect", { x: sector + 0.06, width: 0.88, y: 1 - value, height: value, fill: colors[color] })
    : h("rect", { width: value, height: 1, fill: colors[color] });
  return h("figure", {},
    h("figcaption", {}, title),
    h("div", { class: "quantized" }, h("div", {}, h("img", { src: quantized, alt: `${title}, in its few colors` }), spokes)),
    h("div", { class: sectors > 1 ? "bars tall" : "bars", role: "img", "aria-label": `${title}: histogram` },
      rows.flatMap((color) => [
        h("i", { style: { background: colors[color] } }),
        h("svg", { viewBox: `0 0 ${sectors} 1`, preserveAspectRatio: "none" }, values[color].map((value, sector) => bar(color, value, sector))),
      ])));
}
