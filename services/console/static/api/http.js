// Calls to the API. Addresses are relative to the page, so the console also works under a proxy's path prefix.

import { storedToken } from "./token.js";

const LONGEST_BACKOFF_MS = 5000;

export class ApiError extends Error {
  /** Status 0 is a request that got no reply. */
  constructor(status, detail) {
    super(detail ?? statusInWords(status));
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

function statusInWords(status) {
  if (status === 413) return "That is more than the server, or a proxy in front of it, accepts.";
  if (status) return `The server replied with status ${status}.`;
  return navigator.onLine ? "The server is out of reach." : "This device is offline.";
}

function problemDetail(body) {
  try {
    return JSON.parse(body).detail;
  } catch {
    return null; // a proxy's own error page
  }
}

export const apiUrl = (path) => new URL(`v1/${path}`, document.baseURI);

/** A browser refuses to send other characters in a header, with the same error as for a server that is down. */
function authorization() {
  const token = storedToken() ?? "";
  const [odd] = token.match(/[^\x20-\xff]/u) ?? [];
  if (odd) throw new ApiError(401, `A token cannot hold the character ${odd}. Copy it again, with nothing around it.`);
  return `Bearer ${token}`;
}

async function request(method, path, { body, query = {}, headers: extra, signal } = {}) {
  const url = apiUrl(path);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
  const headers = { Authorization: authorization(), ...(body && { "Content-Type": "application/json" }), ...extra };
  let reply, content;
  try {
    reply = await fetch(url, { method, headers, signal, body: body && JSON.stringify(body) });
    content = await reply.blob();
  } catch {
    throw new ApiError(0);
  }
  if (!reply.ok) throw new ApiError(reply.status, problemDetail(await content.text()));
  return content;
}

export async function api(method, path, options) {
  const text = await (await request(method, path, options)).text();
  return text ? JSON.parse(text) : null;
}

export async function jsonLines(path, query) {
  const text = await (await request("GET", path, { query })).text();
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** A plain link cannot carry the token, so the file is fetched first. With a body, it is posted for. */
export async function download(path, query, fileName, body) {
  const href = URL.createObjectURL(await request(body ? "POST" : "GET", path, { query, body }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Posts a form with XMLHttpRequest, since fetch reports no progress. */
export function upload(path, body, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", apiUrl(path));
    sending.setRequestHeader("Authorization", authorization());
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.onloadend = () => {
      if (sending.status >= 200 && sending.status < 300) resolve(JSON.parse(sending.responseText));
      else reject(new ApiError(sending.status, problemDetail(sending.responseText)));
    };
    signal.addEventListener("abort", () => sending.abort());
    sending.send(body);
  });
}

/** Waits, or less if the network comes back. False once the signal is aborted. */
export async function pause(ms, signal) {
  const waited = new AbortController();
  await new Promise((resolve) => {
    setTimeout(resolve, ms);
    addEventListener("online", resolve, { signal: waited.signal });
  });
  waited.abort();
  return !signal.aborted;
}

export const backoff = (failures) => Math.min(LONGEST_BACKOFF_MS, 250 * 2 ** failures);

/** Repeats a call that is safe to repeat until the server accepts or refuses it. */
export async function retry(call, signal, onTrouble = () => {}) {
  for (let failures = 0; ; failures++) {
    try {
      return await call();
    } catch (error) {
      if (!error.passing) throw error;
      onTrouble(error);
      if (!(await pause(backoff(failures), signal))) throw error;
    }
  }
}
