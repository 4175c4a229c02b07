// Files into the page and out of it.

import { request } from "./api.js";
import { element, linkButton } from "./dom.js";

/** Makes `zone` hold one file, dropped or browsed for, and calls `onChange` when the user acts. */
export function dropZone(zone, onChange) {
  const input = zone.querySelector("input");
  const chosen = element("p", { className: "chosen" });
  zone.append(chosen);

  const holder = {
    file: null,
    set(file) {
      holder.file = file;
      zone.classList.toggle("filled", file !== null);
      chosen.replaceChildren();
      if (file === null) return;
      const remove = linkButton("Remove", clear, { ariaLabel: `Remove ${file.name}` });
      chosen.append(element("span", {}, file.name), remove);
    },
  };

  function choose(file) {
    holder.set(file);
    onChange();
  }

  function clear() {
    choose(null);
    input.focus();
  }

  input.onchange = () => {
    if (input.files.length) choose(input.files[0]);
    input.value = ""; // So that the same file, once corrected, can be chosen again.
  };
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const { files } = event.dataTransfer;
    if (files.length === 1) choose(files[0]);
    else if (files.length) alert("Drop one file at a time.");
  };
  return holder;
}

// A file dropped beside a zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

/** Named as `lgpsvm example` names it, so that the command in a report finds it. */
export async function exampleFile(part) {
  const response = await request(`example/${part}`);
  return new File([await response.blob()], `${part}.csv.gz`);
}

/** A link cannot carry the API key, so what a route returns is fetched and given a local address. */
export async function localAddress(path, options) {
  const response = await request(path, options);
  return URL.createObjectURL(await response.blob());
}

export async function download(fileName, path, options) {
  const href = await localAddress(path, options);
  element("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
