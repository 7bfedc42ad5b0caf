// All that the reader has chosen lives in the URL's fragment, so links and the back button work.
import { html } from "./dom.js";

/** @typedef {Record<string, string | number | null | undefined>} Changes */

// These outlast a change of view. The others are one view's own settings.
const SHARED_KEYS = ["view", "region", "ranks", "function", "from", "to", "experiment", "theme"];

/** @param {string} key */
export function chosen(key, otherwise = "") {
  return new URLSearchParams(location.hash.slice(1)).get(key) ?? otherwise;
}

/** @param {string} key @param {number} least @param {number} most @param {number} otherwise */
export function chosenNumber(key, least, most, otherwise) {
  const number = Number.parseInt(chosen(key), 10);
  return Math.max(Math.min(Number.isNaN(number) ? otherwise : number, most), least);
}

/**
 * A change to no value removes the key.
 * @param {Changes} changes
 */
export function fragmentWith(changes) {
  const state = new URLSearchParams(location.hash.slice(1));
  if ("view" in changes)
    for (const key of [...state.keys()]) if (!SHARED_KEYS.includes(key)) state.delete(key);
  for (const [key, value] of Object.entries(changes)) {
    if (value == null) state.delete(key);
    else state.set(key, String(value));
  }
  return `#${state}`;
}

/** @param {Changes} changes */
export function choose(changes) {
  location.hash = fragmentWith(changes);
}

/**
 * `data-focus` finds a control again after the page is redrawn. The address is made anew as it is
 * followed, because a search changes the fragment with no redrawing.
 * @param {Changes} changes
 * @param {import("./dom.js").Attributes} attributes
 */
export function linkAttributes(changes, attributes = {}) {
  const renew = (/** @type {any} */ event) =>
    event.currentTarget.setAttribute("href", fragmentWith(changes));
  return {
    href: fragmentWith(changes),
    click: renew,
    "data-focus": JSON.stringify(changes),
    ...attributes,
  };
}

/**
 * @param {Changes} changes
 * @param {import("./dom.js").Child} label
 * @param {import("./dom.js").Attributes} attributes
 */
export function link(changes, label, attributes = {}) {
  return html("a", linkAttributes(changes, attributes), label);
}

/**
 * Picks the function, or drops it if it is picked.
 * @param {string} name
 * @param {string} label
 */
export function functionLink(name, label = name) {
  const changes = { function: chosen("function") === name ? null : name };
  return link(changes, label, { class: "name", title: label, "data-focus": `function ${label}` });
}

/**
 * The chosen one of the options, by default the first.
 * @param {string} key
 * @param {string[]} options
 */
export function chosenAmong(key, options) {
  return options.includes(chosen(key)) ? chosen(key) : options[0];
}

/** @param {string} key @param {Record<string, string>} labels @param {Changes} also */
export function switcher(key, labels, also = {}) {
  const current = chosenAmong(key, Object.keys(labels));
  const links = Object.entries(labels).map(([value, label]) =>
    link({ ...also, [key]: value }, label, { "aria-current": value === current && "true" }),
  );
  return html("span", { class: "switcher", role: "group", "aria-label": key }, links);
}

/**
 * @param {string} label
 * @param {string} key
 * @param {[value: string, label: string][]} options
 * @param {string} current
 * @param {Changes} also
 */
export function menu(label, key, options, current, also = {}) {
  const items = options.map(([value, text]) =>
    html("option", { value, selected: value === current }, text),
  );
  const change = (/** @type {any} */ event) => choose({ ...also, [key]: event.target.value });
  const select = html("select", { change, "aria-label": label, "data-focus": key }, items);
  return html("label", { class: "menu" }, html("span", {}, label), select);
}

/** @param {import("./dom.js").Child[]} controls */
export function toolbar(...controls) {
  return html("div", { class: "toolbar" }, controls);
}
