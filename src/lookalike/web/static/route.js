// The address holds the whole state of a view, and the place in it, so that Back, reloading and bookmarks work.

const LISTS = ["like", "unlike", "color"];

export function currentRoute() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const lists = Object.fromEntries(LISTS.map((name) => [name, parameters.getAll(name)]));
  return { view: "library", ...Object.fromEntries(parameters), ...lists };
}

export function link(route) {
  const pairs = Object.entries(route).flatMap(([name, value]) => [value].flat().filter(Boolean).map((one) => [name, one]));
  return `#${new URLSearchParams(pairs)}`;
}

// What narrows every view down.
export const selectionOf = ({ folder, taken, camera }) => ({ folder, taken, camera });

// A link to another view keeps the selection and the method, and nothing else.
export function linkTo(view, more = {}) {
  const route = currentRoute();
  return link({ view, ...more, method: route.method, ...selectionOf(route) });
}

function go(method, changes, state) {
  const next = link({ ...currentRoute(), ...changes });
  if (next === link(currentRoute())) return;
  history[method](state, "", next);
  dispatchEvent(new Event("hashchange"));
}

// A step that Back takes back.
export const change = (changes) => go("pushState", changes, { opensDialog: Boolean(changes.dialog) });

// A small move, which would only clutter the history.
export const adjust = (changes) => go("replaceState", changes, history.state);

// Calls back once scrolling has paused, unless the reader has gone elsewhere by then.
export function whenSettled(remember) {
  let timer;
  return () => {
    const { hash } = location;
    clearTimeout(timer);
    timer = setTimeout(() => hash === location.hash && remember(), 150);
  };
}
