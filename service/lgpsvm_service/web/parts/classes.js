// The classes of a file, which can be left out or merged in place.

import { edit } from "../core/forms.js";
import { tags } from "../core/view.js";
import { optionTitle } from "../core/words.js";
import { badge, bar, hint, notice } from "./basics.js";
import { table } from "./table.js";

const { bdi, datalist, div, input, label, option, p, span } = tags;
const MOST_CLASSES = 200;

/** With a `model`, flags the classes that it lacks; without, those too small to train on. */
export function classTable(form, { original, edited }, model) {
  const sizes = Object.entries(original.classes);
  if (sizes.length > MOST_CLASSES)
    return notice("warning", p(`This column has ${sizes.length} values. Is it the right one?`));

  const largest = Math.max(...sizes.map(([, size]) => size));
  const editOf = (name) => form.classEdits.find((each) => each.name === name) ?? { name };
  function change(name, changes) {
    const others = form.classEdits.filter((each) => each.name !== name);
    edit(form, { classEdits: [...others, { ...editOf(name), ...changes }] });
  }
  function flag(name) {
    const { isDropped, newName } = editOf(name);
    const final = newName?.trim() || name;
    if (isDropped) return badge("Left out");
    if (model) return !model.classes.includes(final) && badge("Not in the model", "warning");
    return edited.small_classes?.includes(final) && badge("Too small", "warning");
  }

  const use = ([name]) =>
    label(
      { class: "tick" },
      input({
        type: "checkbox",
        "aria-label": `Use ${name}`,
        checked: !editOf(name).isDropped,
        onchange: ({ target }) => change(name, { isDropped: !target.checked }),
      }),
      bdi(name),
      flag(name),
    );
  const rename = ([name]) =>
    input({
      "aria-label": `Rename or merge ${name}`,
      list: "class-names",
      autocomplete: "off",
      placeholder: "Keep its name",
      disabled: editOf(name).isDropped,
      value: editOf(name).newName ?? "",
      oninput: ({ target }) => change(name, { newName: target.value }),
    });
  const samples = ([, size]) => span({ class: "measured" }, bar(size / largest), size);
  const columns = [
    { title: optionTitle("drop_classes"), cell: use },
    { title: "Samples", cell: samples },
    { title: optionTitle("rename_classes"), cell: rename, class: "rename" },
  ];
  const names = model?.classes ?? sizes.map(([name]) => name);
  return div(
    { class: "classes" },
    table("Classes", columns, sizes, ([name]) => name),
    datalist(
      { id: "class-names" },
      names.map((value) => option({ value })),
    ),
    !model && edited.small_classes?.length > 0
      ? notice(
          "warning",
          p(
            "A class that is too small cannot be tested. Untick it, or give it another class's name to merge the two.",
          ),
        )
      : p(hint("Untick a class to leave it out. Give it another class's name to merge the two.")),
  );
}
