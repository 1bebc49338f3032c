// The only way that the page talks to the server.

const token = new URLSearchParams(location.search).get("token");

function address(path, parameters) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    for (const one of [value].flat()) if (one != null && one !== "") query.append(name, one);
  }
  return `/api/${path}?${query}`;
}

export async function request(path, parameters = {}, { file, json, signal } = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  if (file || json) headers["Content-Type"] = json ? "application/json" : "application/octet-stream";
  const body = json ? JSON.stringify(json) : file;
  let response;
  try {
    response = await fetch(address(path, parameters), { method: body ? "POST" : "GET", headers, body, signal });
  } catch (error) {
    throw signal?.aborted ? error : new Error("Lookalike is not answering. Is it still running?");
  }
  if (!response.ok) throw Object.assign(new Error(await inWords(response)), { status: response.status });
  return response;
}

// The server words these for programs.
const OWN_WORDS = {
  401: "Lookalike has been started again. Open the new link that it printed.",
  422: "This address is damaged.",
  500: "Something went wrong. The terminal that runs Lookalike says more.",
};

const inWords = async (response) => OWN_WORDS[response.status] ?? (await response.json()).detail;

export const ask = async (...call) => (await request(...call)).json();

export async function send(path, parameters = {}, json = {}) {
  const response = await request(path, parameters, { json });
  return response.status === 204 ? null : response.json();
}

export const imageUrl = ({ id, digest }, side) => address(`pictures/${id}/image`, { side, digest, token });
