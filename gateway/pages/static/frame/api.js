// Calls to the server, and its errors in the reader's language.
import words from "/words.js";

export function t(key, values = {}) {
  const phrase = (values.count === 1 && words[`${key}_one`]) || words[key];
  if (phrase === undefined) throw new Error(`no words for ${key}`);
  return phrase.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export class Problem extends Error {
  /** A status of 0 means that no answer came. */
  constructor({ status = 0, code = "", detail = "" } = {}) {
    const known = words[`errors.code.${code}`];
    const general = words[`errors.status.${status}`] ?? words["errors.status.500"];
    super(status ? (known ?? general) : t("errors.offline"));
    Object.assign(this, { status, code, detail: known || status === 401 ? "" : detail });
  }
}

const csrf = () => ({ "X-CSRF-Token": document.querySelector("meta[name=csrf-token]").content || "-" });

function problemOf(status, text) {
  try {
    return new Problem({ ...JSON.parse(text), status });
  } catch {
    return new Problem({ status }); // a proxy's own error page
  }
}

/** Any of this server's addresses. Gives the Response, or throws a Problem. */
export async function send(method, url, body, signal) {
  const json = body !== undefined && !(body instanceof FormData);
  const headers = { ...csrf(), ...(json && { "Content-Type": "application/json" }) };
  let reply;
  try {
    reply = await fetch(url, { method, headers, signal, body: json ? JSON.stringify(body) : body });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Problem();
  }
  if (!reply.ok) throw problemOf(reply.status, await reply.text());
  return reply;
}

/** `path` is under /api/v1. `body` is JSON, or a FormData. */
export async function api(method, path, body) {
  const reply = await send(method, `/api/v1${path}`, body);
  return reply.headers.get("content-type")?.includes("json") && reply.status !== 204 ? reply.json() : null;
}

/** As `api("POST", …)`, and tells the share that has been sent, which fetch cannot. */
export function upload(path, formData, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/api/v1${path}`);
    for (const header of Object.entries(csrf())) request.setRequestHeader(...header);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Problem());
    request.onload = () =>
      request.status < 300
        ? resolve(JSON.parse(request.responseText))
        : reject(problemOf(request.status, request.responseText));
    request.send(formData);
  });
}
