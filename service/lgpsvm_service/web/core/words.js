// Numbers, names and the service's sentences, as the page words them.

// An option that is not listed is called by its own name.
const OPTION_TITLES = {
  group_column: "Patient column",
  keep_columns: "Columns to read as values",
  drop_columns: "Columns to leave out",
  drop_classes: "Classes to use",
  rename_classes: "Rename or merge",
  gene_map: "Gene map",
  max_genes: "Most genes",
  min_probability: "Minimum probability",
  explain: "Explain each call",
};
// A name in quotes is the user's own, and stays as it is.
const OPTION_NAME = new RegExp(
  `(?<![\\w'"])\`?(label_column|batch_column|test_fraction|${Object.keys(OPTION_TITLES)
    .filter((name) => name.includes("_"))
    .join("|")})\`?(?![\\w'"])`,
  "g",
);
const MOST_FILES = 3;
const COMMAND = / \(lgpsvm [^)]*\)/g;
const ROUTE = /\b(GET|POST|PUT|DELETE) \//;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const optionTitle = (name) => OPTION_TITLES[name] ?? capitalised(name.replaceAll("_", " "));

/** Calls options what their controls are called, and leaves out advice to call a route or a command. */
export function forThePage(text) {
  const sentences = text
    .replace(COMMAND, "")
    .split(/(?<=\.) /)
    .filter((sentence) => !ROUTE.test(sentence));
  return (sentences.join(" ") || text).replace(OPTION_NAME, (_, name) => `“${optionTitle(name)}”`);
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export const interval = ({ low, high }, format = percent) => `${format(low)} to ${format(high)}`;

export const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export const count = (amount, noun, plural = `${noun}s`) =>
  `${amount.toLocaleString("en")} ${amount === 1 ? noun : plural}`;

export const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const listed = (names, total = names.length) =>
  names.join(", ") + (total > names.length ? ", …" : "");

export const filesText = (names) =>
  names.length > MOST_FILES ? `${names[0]} and ${names.length - 1} more files` : listed(names);

export function sizeOf({ samples, genes, classes }) {
  const { length } = Object.keys(classes);
  const labels = length ? count(length, "class", "classes") : "no labels";
  return `${count(samples, "sample")} · ${count(genes, "gene")} · ${labels}`;
}

/** The first of the files that a model or job records. */
function firstFile({ data = "Unnamed" }) {
  const [first, ...others] = data.split("\n");
  return others.length ? `${first} + ${others.length}` : first;
}

/** What to call a model or a job. A name that has moved on to another model is no longer its. */
export function titleOf({ id, names, name, options, source, adaptation }) {
  if (names?.length) return listed(names);
  if (!names && options.name) return options.name;
  const origin = adaptation
    ? `${adaptation.parent_name ?? firstFile(source)} for ${firstFile(adaptation.source)}`
    : firstFile(source);
  return `${name ?? origin} (${id.slice(0, 6)})`;
}
