// A choice among views, which offers none that would be empty.
import { html, prose } from "./dom.js";
import { chosen, chosenAmong } from "./selection.js";

/**
 * `lack` says why it has nothing to show.
 * @template Data
 * @typedef {{label: string, draw: (data: Data) => import("./dom.js").Child,
 *            lack?: string | false}} View
 */

/**
 * Why these tables are all empty, in the words of the first; false if one has a row.
 * @param {{count: number, whenEmpty: string}[]} tables
 */
export function lackOf(...tables) {
  return tables.every(({ count }) => !count) && (tables[0].whenEmpty || "Nothing was measured.");
}

/**
 * Draws the view that the fragment names by `key`, or else the first that has something to show.
 * The fragment keeps its choice, so that view comes back with a selection that has it.
 * @template Data
 * @param {string} key
 * @param {Record<string, View<Data>>} views
 * @param {Data} data
 */
export function chosenView(key, views, data) {
  const all = Object.entries(views);
  const offered = all.filter(([, { lack }]) => !lack);
  const labels = Object.fromEntries(offered.map(([name, { label }]) => [name, label]));
  const name = chosenAmong(key, Object.keys(labels));
  const asked = all.find(([each]) => each === chosen(key))?.[1];
  const notice =
    asked?.lack &&
    html(
      "p",
      { class: "notice", role: "status" },
      `There is no ${asked.label} view here. `,
      prose(asked.lack),
    );
  return { labels, name, notice, contents: views[name].draw(data) };
}
