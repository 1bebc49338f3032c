// What can be decided about a group. Each of these gives all that then holds for it, which the server takes as a whole.

export const filesOf = ({ keep, others }) => [keep, ...others];
export const goes = ({ actions }, { id }) => ["clear", "overrule"].includes(actions[id]);
export const leaving = (group) => group.others.filter((file) => goes(group, file));
export const isDecided = ({ others, actions }) => others.every(({ id }) => actions[id]);
export const undecidedSpare = ({ spare, actions }) => spare.filter((id) => !actions[id]);

const toClear = ({ spare }, { id }) => (spare.includes(id) ? "clear" : "overrule");

// `choose` gives each other file's action, or nothing to leave it undecided.
function decision(group, choose) {
  const actions = group.others.map((file) => [file.id, choose(file)]).filter(([, action]) => action);
  return { group: group.id, keeper: group.keep.id, actions: Object.fromEntries(actions) };
}

export const undecided = ({ id }) => ({ group: id, keeper: null });
export const asItIs = (group) => (group.actions[group.keep.id] ? decision(group, ({ id }) => group.actions[id]) : undecided(group));
export const withKeeper = (group, { id }) => ({ group: group.id, keeper: id });
export const keepingAll = (group) => decision(group, () => "keep");
export const clearingAll = (group) => decision(group, (file) => toClear(group, file));
export const accepted = (group) => decision(group, ({ id }) => group.actions[id] ?? (group.spare.includes(id) ? "clear" : "keep"));
export const withSpareCleared = (group) => decision(group, ({ id }) => group.actions[id] ?? (group.spare.includes(id) && "clear"));
export const withFile = (group, chosen, shouldGo) =>
  decision(group, (file) => (file.id !== chosen.id ? group.actions[file.id] : shouldGo ? toClear(group, file) : "keep"));
