// Lines over a row of labelled places.
import { figureIn } from "./data.js";
import { legend, svg } from "./dom.js";
import {
  axisLabel,
  chartWidth,
  figure,
  fitted,
  GREY,
  gridLine,
  PALETTE,
  showTip,
  textWidth,
  ticksIn,
} from "./figure.js";
import { FORMATS } from "./format.js";

/** @typedef {import("./rows.js").Cells & {ended_well?: number}} Point */
/**
 * `places` run from 0 to 1. A line is a key of the rows, its label, and whether it is modelled.
 * @template {Point} Row
 * @typedef {{name: string, rows: Row[], places: number[], labels: string[], format: (value: number) => string,
 *            lines: [key: keyof Row & string, label: string, isModel?: boolean][]}} Plot
 */

const PLOT_HEIGHT = 250;
const PLOT_LEFT = 58;
const TWO_PLOTS_FROM = 820;

/**
 * Labels that would touch are left out.
 * @param {string[]} labels
 * @param {(i: number) => number} xOf
 * @param {number} width
 */
function placeLabels(labels, xOf, width) {
  let taken = Number.NEGATIVE_INFINITY;
  return labels.map((full, i) => {
    const text = fitted(full, 120);
    const half = textWidth(text) / 2;
    const x = Math.min(xOf(i), width - half);
    if (x - half < taken + 8) return null;
    taken = x + half;
    return axisLabel(x, PLOT_HEIGHT - 6, text);
  });
}

/**
 * It takes half of a wide card.
 * @template {Point} Row
 * @param {Plot<Row>} plot
 */
export function linePlot(plot) {
  const { name, rows, places, labels, format } = plot;
  const lines = plot.lines.filter(([key]) => rows.some((row) => row[key] != null));
  if (!lines.length) return null;
  const width = chartWidth() >= TWO_PLOTS_FROM ? Math.floor(chartWidth() / 2) - 13 : chartWidth();
  const top =
    1.04 *
    Math.max(
      ...lines.map(([key]) =>
        rows.reduce((most, row) => Math.max(most, figureIn(row, key) ?? 0), 1e-12),
      ),
    );
  const xOf = (/** @type {number} */ i) => PLOT_LEFT + 12 + places[i] * (width - PLOT_LEFT - 28);
  const yOf = (/** @type {number} */ value) =>
    PLOT_HEIGHT - 24 - (value / top) * (PLOT_HEIGHT - 52);
  const colours = lines.map(([key], i) => (key.startsWith("ideal") ? GREY : PALETTE[i]));
  const drawn = lines.map(([key, label, isModel], line) => {
    const known = rows.flatMap((row, i) => {
      const value = figureIn(row, key);
      return value == null ? [] : [{ row, value, i, cx: xOf(i), cy: yOf(value) }];
    });
    const dots = known.map(({ row, value, i, cx, cy }) => {
      const tip = `${labels[i]}${row.ended_well === 0 ? " (failed or killed)" : ""}\n${label}: ${format(value)}`;
      const events = {
        mousemove: (/** @type {MouseEvent} */ event) => showTip(tip, event),
        mouseleave: () => showTip(""),
      };
      return svg("circle", {
        cx,
        cy,
        r: 3.5,
        fill: row.ended_well === 0 ? "var(--card)" : colours[line],
        stroke: colours[line],
        ...events,
      });
    });
    const points = known.map(({ cx, cy }) => `${cx},${cy}`).join(" ");
    return [
      svg("polyline", {
        points,
        fill: "none",
        stroke: colours[line],
        "stroke-width": 2,
        "stroke-dasharray": isModel && "5 4",
      }),
      !isModel && dots,
    ];
  });
  const unit = format === FORMATS.bytes ? 1024 ** Math.floor(Math.log2(Math.max(top, 1)) / 10) : 1;
  const marks = ticksIn(0, top / unit, 5).map((mark) => mark * unit);
  const ticks = marks.map((tick) => [
    gridLine(PLOT_LEFT, yOf(tick), width, yOf(tick)),
    axisLabel(PLOT_LEFT - 6, yOf(tick) + 4, format(tick), "end"),
  ]);
  const key =
    lines.length > 1 ? legend(lines.map(([, label], i) => [label, colours[i]])) : undefined;
  const title = svg("text", { x: PLOT_LEFT, y: 14, "font-weight": 600 }, name);
  return figure(
    { name, width, height: PLOT_HEIGHT, key },
    title,
    ticks,
    placeLabels(labels, xOf, width),
    drawn.reverse(),
  ).element;
}
