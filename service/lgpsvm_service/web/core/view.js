// Screens describe elements, and `patch` makes the document match the description. An element that
// stays is reused, so drawing never loses the focus, a caret or a click that is under way.
// Text only ever enters the document as a text node or an attribute's value, never as markup.

class Description {
  constructor(tag, attributes, children) {
    Object.assign(this, { tag, attributes, children });
  }
}

const LIVE_PROPERTIES = ["value", "checked"];
const described = new WeakMap();

/**
 * `tags.p({ class: "hint" }, "text")` describes an element; the attributes may be left out.
 * A `key` attribute ties an element to one item of a list, wherever that item moves.
 */
export const tags = new Proxy(
  {},
  {
    get:
      (_, tag) =>
      (...parts) =>
        new Description(tag, parts[0]?.constructor === Object ? parts.shift() : {}, parts),
  },
);

/** Makes `children` the contents of `parent`. */
export function patch(parent, children) {
  const wanted = children.flat(Infinity).map(normalised);
  const unused = new Map(places([...parent.childNodes], (node) => described.get(node)));
  const nodes = places(wanted, (child) => child).map(([place, child]) => {
    const node = unused.get(place) ?? create(child);
    unused.delete(place);
    return node;
  });
  for (const node of unused.values()) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    fill(node, wanted[index]);
  });
}

/** A child that is absent becomes empty text, so that its siblings keep their places. */
function normalised(child) {
  if (child instanceof Description) return child;
  return child === false ? "" : String(child ?? "");
}

/** Pairs each item with its tag and key, or without a key, its tag and position. */
function places(items, descriptionOf) {
  let position = 0;
  return items.map((item) => {
    const { tag, attributes } = descriptionOf(item) ?? {};
    return [attributes?.key ? `${tag}:${attributes.key}` : `${tag}#${position++}`, item];
  });
}

const create = (child) =>
  child.tag ? document.createElement(child.tag) : document.createTextNode("");

function fill(node, child) {
  if (!child.tag) {
    if (node.data !== child) node.data = child;
    return;
  }
  const before = described.get(node)?.attributes ?? {};
  described.set(node, child);
  patch(node, child.children); // First, since a list can take only the value of one of its options.
  for (const name of Object.keys({ ...before, ...child.attributes })) {
    const value = child.attributes[name];
    if (LIVE_PROPERTIES.includes(name)) {
      if (node[name] !== value) node[name] = value ?? "";
    } else if (name.startsWith("on")) node[name] = value ?? null;
    else if (name !== "key" && value !== before[name]) setAttribute(node, name, value);
  }
}

function setAttribute(node, name, value) {
  if ((value ?? false) === false) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}
