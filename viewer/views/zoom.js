// Zooming into ranges of steps and lanes, by dragging or by buttons.
import { html, svg } from "../dom.js";
import { pointerIn } from "../figure.js";
import { choose, chosenNumber, link } from "../selection.js";

const SHORTEST_DRAG = 6;

/** @param {string} fromKey @param {string} toKey @param {number} count */
export function chosenRange(fromKey, toKey, count) {
  const from = chosenNumber(fromKey, 0, count - 1, 0);
  return [from, chosenNumber(toKey, from + 1, count, count)];
}

/**
 * @param {string} name
 * @param {string} fromKey
 * @param {string} toKey
 * @param {number} count
 * @param {string[]} arrows
 */
export function zoomButtons(name, fromKey, toKey, count, arrows) {
  const [from, to] = chosenRange(fromKey, toKey, count);
  const [middle, size] = [(from + to) / 2, to - from];
  /** @type {[label: string, meaning: string, middle: number, size: number][]} */
  const moves = [
    ["+", "zoom in", middle, Math.ceil(size / 2)],
    ["−", "zoom out", middle, Math.min(2 * size, count)],
    [arrows[0], "earlier", middle - Math.ceil(size / 2), size],
    [arrows[1], "later", middle + Math.ceil(size / 2), size],
    ["All", "show all", middle, count],
  ];
  const links = moves.map(([label, meaning, centre, length]) => {
    const start = Math.max(Math.min(Math.round(centre - length / 2), count - length), 0);
    const title = `${name}: ${meaning}`;
    const isIdle = start === from && length === size;
    return link({ [fromKey]: start, [toKey]: start + length }, label, {
      title,
      "aria-label": title,
      "data-focus": title,
      "aria-disabled": isIdle && "true",
    });
  });
  return html(
    "span",
    { class: "menu" },
    html("span", {}, name),
    html("span", { class: "switcher" }, links),
  );
}

/**
 * The whole units that lie between two pixels.
 * @param {number[]} pixels
 * @param {number} origin
 * @param {number} unit
 * @param {number[]} range
 */
function draggedRange(pixels, origin, unit, range) {
  const [low, high] = [Math.min(...pixels), Math.max(...pixels)].map(
    (pixel) => range[0] + (pixel - origin) / unit,
  );
  return high - low < SHORTEST_DRAG / unit
    ? range
    : [Math.max(Math.floor(low), range[0]), Math.min(Math.ceil(high), range[1])];
}

/**
 * @param {Element} chart
 * @param {Pick<import("./timeline.js").TimelineLayout, "left" | "top" | "steps" | "stepWidth" | "rows" | "pitch">} layout
 * @param {boolean} zoomsLanes
 * @param {string[]} keys Of the range of steps.
 */
export function enableDragZoom(chart, layout, zoomsLanes, keys = ["from", "to"]) {
  const band = svg("path", { class: "band" });
  /** @type {{x: number, y: number} | null} */
  let start = null;
  /** @param {string} name @param {(at: {x: number, y: number}) => void} handle */
  const listen = (name, handle) =>
    chart.addEventListener(name, (event) =>
      handle(pointerIn(chart, /** @type {MouseEvent} */ (event))),
    );
  const finish = (/** @type {{x: number, y: number}} */ { x, y }) => {
    band.removeAttribute("d");
    if (!start) return;
    const [from, to] = draggedRange([start.x, x], layout.left, layout.stepWidth, layout.steps);
    const [top, bottom] =
      zoomsLanes && start.y > layout.top
        ? draggedRange([start.y, y], layout.top, layout.pitch, layout.rows)
        : layout.rows;
    start = null;
    choose({ [keys[0]]: from, [keys[1]]: to, ...(zoomsLanes && { top, bottom }) });
  };
  chart.append(band);
  chart.classList.add("zoomable");
  listen("mousedown", (at) => {
    start = at.x > layout.left ? at : null;
  });
  listen("mousemove", ({ x, y }) => {
    const [upper, lower] =
      zoomsLanes && start ? [start.y, y] : [0, Number(chart.getAttribute("height"))];
    if (start) band.setAttribute("d", `M${start.x} ${upper}H${x}V${lower}H${start.x}z`);
  });
  listen("mouseup", finish);
  listen("mouseleave", finish);
}
