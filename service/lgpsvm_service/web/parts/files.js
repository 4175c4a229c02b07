// Where files are dropped or chosen.

import { request } from "../core/api.js";
import { chosenFile, setFiles } from "../core/forms.js";
import { tags } from "../core/view.js";
import { count } from "../core/words.js";
import { hint, plainButton } from "./basics.js";

const { b, bdi, div, input, li, ul } = tags;
const MOST_LISTED = 6;

// A file dropped beside a zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

/** Holds the files of one `part` of `form`. A new choice replaces the last; Add keeps it. */
export function dropZone(form, part, title, description, { many = false, folder = false } = {}) {
  const files = form.files[part];
  const set = (chosen) => setFiles(form, { [part]: many ? chosen : chosen.slice(0, 1) });

  function picker(text, before, attributes) {
    function onchange({ target }) {
      const chosen = [...target.files].map((file) => chosenFile(file, file.webkitRelativePath));
      if (chosen.length) set([...before, ...sorted(chosen)]);
      target.value = ""; // So that the same file, once corrected, can be chosen again.
    }
    return [
      plainButton(text, ({ target }) => target.nextSibling.click()),
      input({ type: "file", hidden: true, multiple: many, onchange, ...attributes }),
    ];
  }

  function remove(text, rest) {
    const onclick = ({ target }) => {
      target.closest(".drop").querySelector(".row button").focus();
      set(rest);
    };
    const button = plainButton("Remove", onclick, {
      class: "link",
      "aria-label": `Remove ${text}`,
    });
    return li(bdi(text), button);
  }

  async function ondrop({ currentTarget, dataTransfer }) {
    currentTarget.classList.remove("over");
    const chosen = await droppedFiles(dataTransfer);
    if (chosen.length) set(sorted(chosen));
  }

  const others = (file) => files.filter((each) => each !== file);
  return div(
    {
      id: `${part}-drop`,
      class: files.length ? "drop filled" : "drop",
      role: "group",
      "aria-label": title,
      ondragover: ({ currentTarget }) => currentTarget.classList.add("over"),
      ondragleave: ({ currentTarget }) => currentTarget.classList.remove("over"),
      ondrop,
    },
    b(title),
    files.length === 0 && hint(description),
    files.length > 0 &&
      ul(
        files.length > MOST_LISTED
          ? remove(count(files.length, "file"), [])
          : files.map((file) => remove(file.path, others(file))),
      ),
    div(
      { class: "row" },
      picker(files.length ? "Replace" : many ? "Choose files" : "Choose a file", []),
      many && files.length > 0 ? picker("Add files", files) : [null, null],
      folder &&
        picker(files.length ? "Add a folder" : "Choose a folder", files, { webkitdirectory: true }),
    ),
  );
}

// Browsers list a folder in no fixed order, and the same data must give the same model.
const sorted = (chosen) => chosen.sort((one, other) => (one.path < other.path ? -1 : 1));

async function droppedFiles({ items }) {
  const dropped = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesUnder(entry) : chosenFile(item.getAsFile());
    });
  return (await Promise.all(dropped)).flat();
}

async function filesUnder(entry) {
  const answerOf = (ask) => new Promise(ask);
  if (entry.isFile)
    return [chosenFile(await answerOf(entry.file.bind(entry)), entry.fullPath.slice(1))];
  const reader = entry.createReader();
  const found = [];
  // A reader gives a folder's entries some at a time.
  for (let some; (some = await answerOf(reader.readEntries.bind(reader))).length;)
    found.push(...(await Promise.all(some.map(filesUnder))));
  return found.flat();
}

/** Named as `lgpsvm example` names it, so that the command in a report finds it. */
export async function exampleFile(part) {
  const response = await request(`example/${part}`);
  return chosenFile(new File([await response.blob()], `${part}.csv.gz`));
}
