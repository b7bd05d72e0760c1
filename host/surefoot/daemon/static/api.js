// The token comes after the # of the printed address, which browsers never send or log.

function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return;
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname);
}
takeToken();
addEventListener("hashchange", takeToken);

async function request(method, path, body, seconds = 120) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };
  if (body !== undefined) headers["Content-Type"] = "application/json";
  const signal = AbortSignal.timeout(1000 * seconds);
  const response = await fetch(`api/${path}`, { method, headers, signal, body: JSON.stringify(body) })
    .catch(() => { throw new Error("the daemon does not answer; check that it is running"); });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(refusal.error);
}

export const get = async (path, seconds) => (await request("GET", path, undefined, seconds)).json();
export const post = async (path, body) => (await request("POST", path, body)).json();
export const put = async (path, body) => (await request("PUT", path, body)).json();
export const runPath = (name) => `runs/${encodeURIComponent(name)}`;

/** Return a file's address in this page, and for a picture its [least x, most x, least y, most y]. */
export async function file(path) {
  const response = await request("GET", path);
  const extent = response.headers.get("X-Extent")?.split(" ").map(Number);
  return { url: URL.createObjectURL(await response.blob()), extent };
}
