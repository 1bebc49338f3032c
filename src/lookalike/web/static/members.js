// The files of one group, side by side, with what differs between them.

import { imageUrl } from "./api.js";
import { filesOf, goes } from "./decisions.js";
import { button, choices, dateInWords, definitions, h, icon, sizeOf, takenInWords } from "./dom.js";
import { change } from "./route.js";
import { folderOf } from "./status.js";

const MOST_SHOWN = 200;

export const preview = (file, alt, side) =>
  file.format === "VIDEO" ? h("span", { class: "video" }, "Video") : h("img", { src: imageUrl(file, side), alt, loading: "lazy" });

// `tags` has, by file id, the tags and companions that differ.
export function members(group, tags, act) {
  const files = filesOf(group);
  const facts = files.map((file) => factsOf(file, tags?.[file.id]));
  const differs = (name) => new Set(facts.map((one) => one[name]).filter((value) => value != null)).size > 1;
  const telling = (one) => Object.entries(one).filter(([name]) => ["Folder", "Size"].includes(name) || differs(name));
  return h("ul", { class: "members" },
    files.slice(0, MOST_SHOWN).map((file, at) => member(group, file, at, definitions(telling(facts[at])), act)),
    files.length > MOST_SHOWN && h("li", {}, `And ${(files.length - MOST_SHOWN).toLocaleString()} more, which the buttons below decide on too.`));
}

function factsOf(file, tags = {}) {
  const named = Object.entries(tags).map(([field, value]) => [field.replace(/^an? /, "").replace(/^./, (one) => one.toUpperCase()), value || "None"]);
  return {
    Folder: folderOf(file.path), Size: sizeOf(file), Taken: takenInWords(file), ...Object.fromEntries(named),
    Camera: file.camera ?? "Unknown", Saved: dateInWords(file.modified),
  };
}

function member(group, file, at, facts, act) {
  const [action, held] = [group.actions[file.id], group.held[file.id]];
  const verdict = at === 0 ? [icon("check"), `Keeper: ${group.reason}`]
    : !held ? "Spare: the keeper holds all that it holds"
    : `${goes(group, file) ? "You overruled: it" : "Held: it"} ${held}`;
  return h("li", { class: `member ${at === 0 ? "keeper" : goes(group, file) ? "leaves" : ""}` },
    h("button", { class: "picture", title: "Compare at full zoom", "data-key": `open${file.id}`, onclick: () => change({ dialog: "compare", show: file.id }) },
      preview(file, file.name, 900)),
    h("h2", { title: file.path }, at < 9 && h("kbd", {}, String(at + 1)), file.name),
    at > 0 && h("div", { class: "deciding" },
      choices(`What to do with ${file.name}`, { [`keep${file.id}`]: "Keep", [`clear${file.id}`]: held ? "Clear anyway" : "Clear" },
        action && `${goes(group, file) ? "clear" : "keep"}${file.id}`, (choice) => act.decideOn(file, choice.startsWith("clear"))),
      button(null, "Make keeper", () => act.makeKeeper(file), { class: "quiet" }),
      group.others.length > 1 && button(null, "Not a duplicate", () => act.dismiss([file]), { class: "quiet" })),
    h("p", { class: held ? "verdict held" : "verdict" }, verdict),
    facts);
}
