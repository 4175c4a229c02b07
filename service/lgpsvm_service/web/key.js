// The API key, asked for once and kept for the life of the tab.

import { byId } from "./dom.js";

const ITEM = "lgpsvm-api-key";
const dialog = byId("key-dialog");
const forget = byId("forget-key");
let asking = null;

export const currentKey = () => sessionStorage.getItem(ITEM);

/** Resolves once a key is entered. Requests that are refused together share one dialog. */
export function askForKey(reason = "") {
  asking ??= new Promise((resolve) => {
    byId("key-error").textContent = reason;
    dialog.onclose = () => {
      const key = byId("key").value.trim();
      // Escape closes a dialog too, and nothing on the page works without a key.
      if (!key || !byId("key").validity.valid) return dialog.showModal();
      sessionStorage.setItem(ITEM, key);
      byId("key").value = "";
      forget.hidden = false;
      asking = null;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

forget.hidden = !currentKey();
forget.onclick = () => {
  sessionStorage.removeItem(ITEM);
  location.reload();
};
