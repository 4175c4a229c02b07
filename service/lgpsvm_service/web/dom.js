// Building and formatting. Text only ever enters the page as a text node, never as markup.

export const byId = (id) => document.getElementById(id);

/** An element with DOM properties and children. Absent children (null, false) are skipped. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}

export const hint = (text) => element("span", { className: "hint" }, text);

export const bullets = (texts) =>
  element(
    "ul",
    {},
    texts.map((text) => element("li", {}, text)),
  );

export const linkButton = (text, onclick, properties = {}) =>
  element("button", { type: "button", className: "link", onclick, ...properties }, text);

/** A table whose cells carry their heading, which a narrow screen shows beside each. */
export function table(headings, rows) {
  const head = headings.map((heading) => element("th", { scope: "col" }, heading));
  const body = rows.map((cells) =>
    element(
      "tr",
      {},
      cells.map((content, column) => {
        const cell = element("td", {}, element("div", {}, content));
        cell.dataset.heading = headings[column];
        return cell;
      }),
    ),
  );
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, head)),
    element("tbody", {}, body),
  );
}

/** Runs `action`, and shows its error in `alert`. A request that was superseded is no error. */
export async function attempt(alert, action) {
  alert.textContent = "";
  try {
    await action();
  } catch (error) {
    if (error.name !== "AbortError") alert.textContent = error.message;
  }
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export const interval = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** What to call a model or a job. */
export const nameOf = (record) => record.options.name ?? `Unnamed ${record.id.slice(0, 8)}`;

export function sizeOf({ samples, genes, classes }) {
  const { length } = Object.keys(classes);
  const labels = length ? count(length, "class", "classes") : "no labels";
  return `${count(samples, "sample")} · ${count(genes, "gene")} · ${labels}`;
}
