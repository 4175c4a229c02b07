// Requests to the public routes. Paths are relative, so the page also works behind a path prefix.

import { redraw, state } from "./state.js";
import { forThePage } from "./words.js";

const UNREACHABLE = "The service is not answering. Nothing on this page is lost.";
// The API words these for programs.
const BY_CODE = {
  key: "That key was not accepted.",
  no_model: "This model is no longer here. It may have been deleted.",
  no_job: "This job is no longer here. It may have been deleted.",
  no_name: "This name is no longer in use.",
};

/** A failed request, in words for someone at the page. Status 0 means that no answer came. */
export class Problem extends Error {
  constructor(message, status, code) {
    super(message);
    Object.assign(this, { status, code });
  }

  /** Whether the same request may work later, as after a restart of the service. */
  get isOutage() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

/** `body` is a FormData, or anything else to send as JSON. Throws a Problem unless it succeeds. */
export async function request(path, { body, headers, allow = [], ...options } = {}) {
  const { key } = state;
  const isJson = body !== undefined && !(body instanceof FormData);
  if (body instanceof FormData) await checkFiles(body);
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    ...options,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      ...(isJson && { "Content-Type": "application/json" }),
      ...(key && { Authorization: `Bearer ${key}` }),
      ...headers,
    },
  }).catch(noAnswer);
  if (response.ok || allow.includes(response.status)) return response;

  if (response.status === 401 && key === state.key) {
    state.isRefused = true;
    redraw();
  }
  const { code, detail } = await response.json().catch(() => ({}));
  const message = BY_CODE[code] ?? (detail ? forThePage(detail) : fromProxy(response.status));
  throw new Problem(message, response.status, code);
}

export async function json(path, options) {
  return (await request(path, options)).json().catch(noAnswer);
}

const fromProxy = (status) =>
  status >= 500 ? UNREACHABLE : `A server on the way refused the request (status ${status}).`;

function noAnswer() {
  throw new Problem(UNREACHABLE, 0);
}

/** Sending a file that is gone would look like an outage in Chromium, and would hang in Firefox. */
async function checkFiles(body) {
  for (const file of [...body.values()].filter((part) => part instanceof File)) {
    try {
      const reader = file.stream().getReader();
      await reader.read();
      await reader.cancel();
    } catch {
      throw new Problem(`“${file.name}” has been moved or changed. Choose it again.`);
    }
  }
}
