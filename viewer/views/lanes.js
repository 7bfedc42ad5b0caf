// The names at the left of charts that have a row for each thread.
import { profile, scopeNames, textAt } from "../data.js";
import { svg } from "../dom.js";
import { axisLabel, fitted, textWidth } from "../figure.js";
import { plural } from "../format.js";
import { linkAttributes } from "../selection.js";

/** @typedef {import("../data.js").Lane} Lane */

const LABEL_HEIGHT = 16;

export function dormantNote() {
  const count = profile().dormant;
  return count ? `The chart leaves out ${plural(count, "helper thread")} that hardly ran.` : "";
}

/** @param {import("../data.js").Scope} scope */
export function lanesIn(scope) {
  return profile().lanes.slice(scope.firstLane, scope.firstLane + scope.laneCount);
}

/** @param {Lane[]} lanes @param {number} width */
export function labelRoom(lanes, width) {
  const longest = lanes
    .map((lane) => textAt(lane.name))
    .reduce((a, b) => (b.length >= a.length ? b : a), "Rank 0");
  return Math.min(Math.max(textWidth(longest) + 14, 52), 0.36 * width);
}

/**
 * The narrowest selection that the page has with this rank in it.
 * @param {number | null} rank
 */
function ranksAround(rank) {
  const holds = (/** @type {{first: number | null, last: number | null}} */ { first, last }) =>
    rank !== null && first !== null && last !== null && first <= rank && rank <= last;
  const around = scopeNames().filter(holds);
  return (around.find(({ first, last }) => first === last) ?? around[0])?.ranks;
}

/**
 * Where lanes are thin, only some have a name.
 * @param {Lane[]} lanes
 * @param {number} left
 * @param {number} top
 * @param {number} pitch
 */
export function laneLabels(lanes, left, top, pitch) {
  const step =
    pitch >= LABEL_HEIGHT - 4 ? 1 : 2 ** Math.ceil(Math.log2((1.6 * LABEL_HEIGHT) / pitch));
  return lanes.map((lane, i) => {
    if (i % step) return null;
    const name = textAt(lane.name);
    const brief = textWidth(name) > left - 8 ? name.replace(", thread ", ".") : name;
    const label = axisLabel(left - 8, top + (i + 0.5) * pitch + 4, fitted(brief, left - 8), "end");
    const ranks = ranksAround(lane.rank);
    return ranks
      ? svg(
          "a",
          linkAttributes({ ranks, top: null, bottom: null }, { "aria-label": `Select ${name}` }),
          label,
        )
      : label;
  });
}
