// A bar for the mean and for each lane, in panels side by side. A panel stacks its parts.
import { textAt } from "../data.js";
import { svg } from "../dom.js";
import {
  axisLabel,
  boxPath,
  chartWidth,
  figure,
  fitted,
  gridLine,
  pointerIn,
  showTip,
  ticksIn,
} from "../figure.js";
import { choose, chosen } from "../selection.js";
import { labelRoom, laneLabels } from "./lanes.js";

/**
 * `values` has one for each lane, and then the mean.
 * @typedef {{name: string, colour: string, values: number[], canPick: boolean}} BarPart
 * @typedef {{name: string, lanes: import("../data.js").Lane[], panels: BarPart[][],
 *            format: (value: number) => string, key?: Element}} BarChart
 */

const MEAN_TOP = 22;
const MEAN_HEIGHT = 22;
const LANES_TOP = MEAN_TOP + MEAN_HEIGHT + 10;
const DENSE_HEIGHT = 480;
const PANEL_GAP = 18;

/**
 * Thin bars are one outline, which is far quicker to draw.
 * @param {number[]} starts
 * @param {number[]} ends
 * @param {number} pitch
 */
function barsPath(starts, ends, pitch) {
  const count = starts.length - 1;
  const mean = boxPath(starts[count], MEAN_TOP, ends[count] - starts[count], MEAN_HEIGHT);
  if (pitch >= 6)
    return (
      mean +
      starts
        .slice(0, count)
        .map((x, i) => boxPath(x, LANES_TOP + i * pitch + 1, ends[i] - x, pitch - 2))
        .join("")
    );
  const point = (/** @type {number} */ x, /** @type {number} */ i) =>
    `${x.toFixed(1)} ${(LANES_TOP + (i + 0.5) * pitch).toFixed(2)}`;
  return `${mean}M${ends.slice(0, count).map(point).join(" ")} ${starts.slice(0, count).map(point).reverse().join(" ")}z`;
}

/**
 * @param {BarChart} chart
 * @param {BarPart[]} parts
 * @param {number} left
 * @param {number} scale
 * @param {number} pitch
 */
function barPanel({ lanes, format }, parts, left, scale, pitch) {
  let ends = parts[0].values.map(() => left);
  const hasPicked = parts.length > 1 && parts.some((part) => part.name === chosen("function"));
  return parts.map((part) => {
    const starts = ends;
    ends = starts.map((x, i) => x + part.values[i] * scale);
    const isPicked = part.name === chosen("function");
    const mousemove = (/** @type {any} */ event) => {
      const i = Math.floor((pointerIn(event.target.ownerSVGElement, event).y - LANES_TOP) / pitch);
      showTip(
        `${part.name}\n${lanes[i] ? textAt(lanes[i].name) : "Mean"}: ${format(part.values[lanes[i] ? i : lanes.length])}`,
        event,
      );
    };
    return svg("path", {
      d: barsPath(starts, ends, pitch),
      fill: part.colour,
      // Or a single rank among thousands would be too thin to see.
      stroke: pitch < 1 && (isPicked || parts.length === 1) && part.colour,
      class: `${part.canPick ? "pickable" : ""} ${hasPicked && !isPicked ? "faded" : ""}`,
      mousemove,
      mouseleave: () => showTip(""),
      click: part.canPick && (() => choose({ function: isPicked ? null : part.name })),
    });
  });
}

/** @param {BarPart[]} parts */
function longestBar(parts) {
  return parts[0].values.reduce(
    (most, _, i) =>
      Math.max(
        most,
        parts.reduce((sum, part) => sum + part.values[i], 0),
      ),
    0,
  );
}

/** @param {BarChart} chart */
export function barChart(chart) {
  const { name, lanes, panels, format, key } = chart;
  const width = chartWidth();
  const left = labelRoom(lanes, width);
  const pitch =
    lanes.length > 96
      ? DENSE_HEIGHT / lanes.length
      : Math.max(Math.min(400 / lanes.length, 26), 13);
  const bottom = LANES_TOP + lanes.length * pitch;
  const room = (width - left + PANEL_GAP) / panels.length - PANEL_GAP - 1;
  const longest = Math.max(...panels.map(longestBar)) || 1;
  const drawn = panels.map((parts, place) => {
    const origin = left + place * (room + PANEL_GAP);
    const ticks = ticksIn(0, longest, room / 80).map((tick) => {
      const x = origin + (tick / longest) * room;
      const anchor = !tick ? "start" : x > origin + room - 24 ? "end" : "middle";
      return [
        gridLine(x, MEAN_TOP - 3, x, bottom + 3),
        axisLabel(x, bottom + 17, format(tick), anchor),
      ];
    });
    const title = parts.length > 1 ? name : fitted(parts[0].name, room);
    return [
      ticks,
      svg("text", { x: origin, y: 13 }, title),
      barPanel(chart, parts, origin, room / longest, pitch),
    ];
  });
  const mean = svg(
    "text",
    { x: left - 8, y: MEAN_TOP + 15, "text-anchor": "end", "font-weight": 600 },
    "Mean",
  );
  return figure(
    { name, width, height: bottom + 22, key },
    drawn,
    mean,
    laneLabels(lanes, left, LANES_TOP, pitch),
  ).element;
}
