import { textAt, threadStates } from "../data.js";
import { card, html, legend, note, svg } from "../dom.js";
import {
  axisLabel,
  boxPath,
  chartWidth,
  figure,
  gridLine,
  heatColour,
  pointerIn,
  showTip,
  ticksIn,
} from "../figure.js";
import { amount, duration } from "../format.js";
import { chosenAmong, menu, toolbar } from "../selection.js";
import { chosenStretch, cutToStretch } from "../stretch.js";
import { tableCard } from "../table.js";
import { callLanesCard } from "./call_lanes.js";
import { gpuLanesCard } from "./gpus.js";
import { dormantNote, labelRoom, laneLabels, lanesIn } from "./lanes.js";
import { chosenRange, enableDragZoom, zoomButtons } from "./zoom.js";

/** @typedef {import("../data.js").Lane} Lane */
/**
 * `steps` and `rows` are the ranges that show; `stepWidth` and `pitch` are pixels for each.
 * @typedef {{left: number, top: number, steps: number[], rows: number[], stepWidth: number, pitch: number,
 *            stepLength: number, lanes: Lane[], isHeatMap: boolean}} TimelineLayout
 */

const MOST_DRAWN_LANES = 64;
const HOTSPOTS_OF_STRETCH = 6;
const TOTAL_TOP = 22;
const TOTAL_HEIGHT = 90;
const HEAT_HEIGHT = 480;

/**
 * Adds a row of columns to each state's path, stacked from the bottom.
 * @param {string[]} paths
 * @param {TimelineLayout} layout
 * @param {number} bottom
 * @param {(step: number, state: number) => number} heightOf
 */
function stackStates(paths, { left, steps, stepWidth }, bottom, heightOf) {
  for (let step = steps[0]; step < steps[1]; step++) {
    let y = bottom;
    paths.forEach((_, state) => {
      const height = heightOf(step, state);
      y -= height;
      paths[state] += boxPath(left + (step - steps[0]) * stepWidth, y, stepWidth, height);
    });
  }
}

/** @param {TimelineLayout} layout @param {number} state */
function heatMap({ left, top, steps, stepWidth, lanes, pitch }, state) {
  const canvas = document.createElement("canvas");
  const [width, height] = [steps[1] - steps[0], Math.min(lanes.length, HEAT_HEIGHT)];
  const image = new ImageData(width, height);
  for (let y = 0; y < height; y++) {
    const group = lanes.slice(
      Math.floor((y * lanes.length) / height),
      Math.floor(((y + 1) * lanes.length) / height),
    );
    for (let x = 0; x < width; x++) {
      const sum = group.reduce(
        (total, lane) => total + (lane.states[state]?.[steps[0] + x] ?? 0),
        0,
      );
      image.data.set([...heatColour(sum / 100 / group.length), 255], 4 * (y * width + x));
    }
  }
  Object.assign(canvas, { width, height }).getContext("2d")?.putImageData(image, 0, 0);
  const place = { x: left, y: top, width: width * stepWidth, height: lanes.length * pitch };
  return svg("image", { ...place, href: canvas.toDataURL(), preserveAspectRatio: "none" });
}

/** @param {TimelineLayout} layout @param {number[][]} totals */
function statePaths(layout, totals) {
  const most = Math.max(...totals.map((step) => step.reduce((a, b) => a + b)), 1);
  const paths = threadStates().map(() => "");
  const bottom = TOTAL_TOP + TOTAL_HEIGHT;
  stackStates(paths, layout, bottom, (step, state) => (totals[step][state] / most) * TOTAL_HEIGHT);
  layout.lanes.forEach((lane, i) => {
    const heightOf = (/** @type {number} */ step, /** @type {number} */ state) =>
      ((lane.states[state]?.[step] ?? 0) / 100) * (layout.pitch - 3);
    if (!layout.isHeatMap)
      stackStates(paths, layout, layout.top + (i + 1) * layout.pitch - 3, heightOf);
  });
  const ticks = ticksIn(0, most + 0.01, 3).filter(Number.isInteger);
  return [
    paths.map((d, state) =>
      svg("path", { d, fill: threadStates()[state].colour, "shape-rendering": "crispEdges" }),
    ),
    ticks.map((tick) =>
      axisLabel(layout.left - 8, bottom - (tick / most) * TOTAL_HEIGHT + 4, amount(tick), "end"),
    ),
    axisLabel(layout.left, TOTAL_TOP - 8, "Threads in each state", "start"),
  ];
}

/** @param {TimelineLayout} layout */
function timeAxis({ left, top, steps, stepWidth, stepLength }) {
  const right = left + (steps[1] - steps[0]) * stepWidth;
  return ticksIn(steps[0] * stepLength, steps[1] * stepLength, (right - left) / 80).map((time) => {
    const x = left + (time / stepLength - steps[0]) * stepWidth;
    return [
      gridLine(x, TOTAL_TOP, x, top - 22),
      axisLabel(x, top - 9, duration(time), x > right - 24 ? "end" : "middle"),
    ];
  });
}

/** @param {TimelineLayout} layout @param {number[][]} totals @param {{x: number, y: number}} at */
function timelineTip({ left, top, steps, stepWidth, stepLength, lanes, pitch }, totals, { x, y }) {
  const step = steps[0] + Math.floor((x - left) / stepWidth);
  const lane = lanes[Math.floor((y - top) / pitch)];
  if (x < left || step >= steps[1]) return "";
  const lines = threadStates().map(({ label }, state) => {
    const value = lane ? (lane.states[state]?.[step] ?? 0) : totals[step][state];
    return value >= 0.005 ? `\n${label}: ${lane ? `${value}%` : `${amount(value)} threads`}` : "";
  });
  return `${lane ? textAt(lane.name) : "All"}, ${duration(step * stepLength)} to ${duration((step + 1) * stepLength)}${lines.join("")}`;
}

/** @param {import("../data.js").Scope} scope @param {number} width @returns {TimelineLayout} */
function timelineLayout(scope, width) {
  const stepCount = scope.threadsInState.length;
  const steps = chosenRange("from", "to", stepCount);
  const rows = chosenRange("top", "bottom", scope.laneCount);
  const lanes = lanesIn(scope).slice(...rows);
  const left = labelRoom(lanes, width);
  const isHeatMap = lanes.length > MOST_DRAWN_LANES;
  const pitch = isHeatMap
    ? HEAT_HEIGHT / lanes.length
    : Math.max(Math.min(360 / lanes.length, 40), 14);
  const stepLength = scope.tables.run.rows[0].elapsed_s / stepCount;
  return {
    left,
    top: TOTAL_TOP + TOTAL_HEIGHT + 28,
    steps,
    rows,
    lanes,
    pitch,
    isHeatMap,
    stepLength,
    stepWidth: (width - left) / (steps[1] - steps[0]),
  };
}

/** @param {import("../data.js").Scope} scope */
function timelineCard(scope) {
  const width = chartWidth();
  const layout = timelineLayout(scope, width);
  const { left, top, lanes, pitch, isHeatMap } = layout;
  const used = threadStates().filter((_, i) => scope.threadsInState.some((step) => step[i] > 0));
  const shown = chosenAmong(
    "state",
    used.map(({ key }) => key),
  );
  /** @type {[string, string][]} */
  const heats = isHeatMap
    ? [0, 0.25, 0.5, 0.75, 1].map((share) => [
        `${share ? "" : "Map: "}${100 * share}%`,
        `rgb(${heatColour(share)})`,
      ])
    : [];
  /** @type {[Element, string][]} */
  const colours = used.map(({ label, about, colour }) => [
    html("span", { title: about }, label),
    colour,
  ]);
  const key = legend([...colours, ...heats]);
  const { chart, element } = figure(
    { name: "Timeline", width, height: top + lanes.length * pitch + 2, key },
    timeAxis(layout),
    statePaths(layout, scope.threadsInState),
    isHeatMap &&
      heatMap(
        layout,
        threadStates().findIndex(({ key }) => key === shown),
      ),
    laneLabels(lanes, left, top, pitch),
  );
  chart.addEventListener("mousemove", (event) =>
    showTip(timelineTip(layout, scope.threadsInState, pointerIn(chart, event)), event),
  );
  enableDragZoom(chart, layout, scope.laneCount > MOST_DRAWN_LANES);
  const controls = toolbar(
    zoomButtons("Time", "from", "to", scope.threadsInState.length, ["←", "→"]),
    scope.laneCount > MOST_DRAWN_LANES &&
      zoomButtons("Lanes", "top", "bottom", scope.laneCount, ["↑", "↓"]),
    isHeatMap &&
      menu(
        "Map of",
        "state",
        used.map(({ key, label }) => [key, label]),
        shown,
      ),
  );
  const about = `Each column is ${duration(layout.stepLength)} of the run, divided among the states. The chart ignores the chosen region and function. Drag to zoom, and to cut the hotspots to that stretch. ${dormantNote()}`;
  return card(null, controls, element, note(about));
}

/** @param {import("../data.js").Scope} scope */
export function timelineView(scope) {
  const stretch = chosenStretch(scope);
  return [
    timelineCard(scope),
    stretch &&
      tableCard(`Hotspots from ${stretch.text}`, cutToStretch(scope).tables.functions, {
        id: "stretch",
        scope,
        top: HOTSPOTS_OF_STRETCH,
        functionOf: (row) => row.name,
      }),
    callLanesCard(scope),
    gpuLanesCard(scope),
    tableCard("Threads", scope.tables.threads, { id: "threads" }),
    tableCard("Their time, by cause", scope.tables.causes, { id: "causes" }),
  ];
}
