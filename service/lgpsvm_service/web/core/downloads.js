// What a route answers, as a saved file or a new tab. A plain link could not carry the API key.

import { Problem, request } from "./api.js";

// Without this mark, Excel reads a CSV file in the computer's own code page and garbles names.
const BYTE_ORDER_MARK = "\ufeff";
const RELEASE_MILLISECONDS = 60_000;

/** `title` is a model's, and `ending` says what the file is, as in "calls.csv". */
export async function download(title, ending, path, options) {
  const response = await request(path, options);
  const type = response.headers.get("Content-Type");
  const parts = type.startsWith("text/csv")
    ? [BYTE_ORDER_MARK, await response.text()]
    : [await response.blob()];
  const stem = title.replace(/[^\p{L}\p{N}]+/gu, "_").slice(0, 50);
  const href = URL.createObjectURL(new Blob(parts, { type }));
  Object.assign(document.createElement("a"), { href, download: `${stem}-${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), RELEASE_MILLISECONDS);
}

export async function openInTab(path, options) {
  // Opened now: after the wait, a browser would block the tab as a pop-up.
  const tab = open();
  if (!tab) throw new Problem("The browser blocked the new tab. Allow pop-ups for this page.");
  tab.document.body.textContent = "Drawing the page…";
  try {
    tab.location = URL.createObjectURL(await (await request(path, options)).blob());
  } catch (error) {
    tab.close();
    throw error;
  }
}

export const asHtml = (body) => ({ body, headers: { Accept: "text/html" } });
