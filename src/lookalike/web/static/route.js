// The address holds the whole state of a view, so that Back, reloading and bookmarks work.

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

export const change = (changes) => (location.hash = link({ ...currentRoute(), ...changes }));

// A new search keeps the method and the folder, and nothing else.
export function searchLink(query) {
  const { method, folder } = currentRoute();
  return link({ view: "search", ...query, method, folder });
}
