// Builds elements. Text only ever becomes text nodes and attribute values, never markup.

/** @typedef {Node | string | null | undefined | false | unknown[]} Child */
/**
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>}
 *   Attributes
 */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** @param {Element} parent @param {Child} child */
function appendChild(parent, child) {
  if (Array.isArray(child))
    for (const each of child) appendChild(parent, /** @type {Child} */ (each));
  else if (child) parent.append(child);
}

/** @param {Element} parent @param {Child[]} children */
export function replaceContents(parent, ...children) {
  parent.replaceChildren();
  appendChild(parent, children);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null && value !== false) element.setAttribute(name, String(value));
  }
  appendChild(element, children);
  return element;
}

/**
 * An attribute whose value is a function listens to the event of its name.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

/** @param {Child} title @param {Child[]} children */
export function card(title, ...children) {
  return html("section", { class: "card" }, title && html("h2", {}, title), children);
}

/**
 * Words between backticks are a command.
 * @param {string} text
 * @returns {Child[]}
 */
export function prose(text) {
  return text.split("`").map((part, i) => (i % 2 ? html("code", { class: "quoted" }, part) : part));
}

/** @param {string | null | false | undefined} text */
export function note(text) {
  return text && html("p", { class: "note" }, prose(text));
}

/** @param {string} text */
export function nothing(text) {
  return html("p", { class: "empty" }, prose(text));
}

/**
 * A bar of parts that lie end to end.
 * @param {[share: number, colour: string][]} parts
 */
export function meter(parts) {
  const spans = parts.map(([share, colour]) =>
    html("span", { style: `width:${100 * Math.min(share || 0, 1)}%;background:${colour}` }),
  );
  return html("span", { class: "meter", "aria-hidden": "true" }, spans);
}

/** @param {string} colour */
export function swatch(colour) {
  return html("span", { class: "swatch", style: `background:${colour}` });
}

/** @param {[label: Child, colour: string][]} entries */
export function legend(entries) {
  const items = entries.map(([label, colour]) => html("li", {}, swatch(colour), label));
  return html("ul", { class: "legend" }, items);
}
