import { figureText, placeOf } from "../cells.js";
import { profile, textAt, textIn } from "../data.js";
import { card, html, legend, note, nothing, svg } from "../dom.js";
import { axisLabel, COLOURS, chartWidth, figure, gridLine, showTip } from "../figure.js";
import { amount, duration } from "../format.js";
import { chosen, chosenNumber, link, linkAttributes, menu, toolbar } from "../selection.js";
import { dataTable } from "../table.js";
import { passagesOf, passageTable } from "./source.js";

/** @typedef {import("../data.js").Chart} Chart */
/** @typedef {import("../rows.js").Rate} Rate */
/** @typedef {import("../data.js").Scope} Scope */
/** @typedef {{x: (power: number) => number, y: (power: number) => number}} Projection */

/** @type {Record<Rate["kind"], [label: string, colour: string]>} */
const DOT_KINDS = {
  loop: ["Loop", COLOURS.orange],
  function: ["Function", COLOURS.blue],
  region: ["Region", COLOURS.pink],
  kernel: ["Kernel", COLOURS.green],
};
/** @type {[key: keyof Rate, label: string][]} */
const DOT_FIGURES = [
  ["time_s", "Time of a thread"],
  ["threads", "Threads"],
  ["gflops", "GFLOPS"],
  ["gintops", "GINTOPS"],
  ["rate_error", "Error of the rates"],
  ["gbytes_per_s", "GB/s"],
  ["intensity", "Operations for each byte"],
  ["roof", "Nearest roof"],
  ["bound", "Bound by"],
  ["headroom", "Speed-up to that roof"],
  ["peak_headroom", "Speed-up to the peak"],
];
const DETAILS_WIDTH = 300;
const MOST_LABELS = 10;
const LINES_AROUND = 6;

/** @param {number[]} range */
function decadesIn([from, to]) {
  return Array.from(
    { length: Math.floor(to) - Math.ceil(from) + 1 },
    (_, i) => Math.ceil(from) + i,
  );
}

/** @param {Chart} chart @param {Projection} to */
function logAxes({ x, y, unit }, to) {
  const middle = to.y((y[0] + y[1]) / 2);
  return [
    decadesIn(x).map((power) => [
      gridLine(to.x(power), to.y(y[0]), to.x(power), to.y(y[1])),
      axisLabel(to.x(power), to.y(y[0]) + 16, amount(10 ** power)),
    ]),
    decadesIn(y).map((power) => [
      gridLine(to.x(x[0]), to.y(power), to.x(x[1]), to.y(power)),
      axisLabel(to.x(x[0]) - 6, to.y(power) + 4, amount(10 ** (power - 9)), "end"),
    ]),
    svg("path", { class: "grid", d: `M${to.x(x[0])} ${to.y(y[1])}V${to.y(y[0])}H${to.x(x[1])}` }),
    axisLabel(
      to.x((x[0] + x[1]) / 2),
      to.y(y[0]) + 34,
      "Operations for each byte loaded or stored",
    ),
    svg("g", { transform: `rotate(-90 12 ${middle})` }, axisLabel(12, middle, textAt(unit))),
  ];
}

/**
 * Roofs that lie close together take their labels in turn.
 * @param {Chart} chart
 * @param {Projection} to
 */
function roofLines(chart, to) {
  let [lastY, shift] = [Number.NEGATIVE_INFINITY, 0];
  return [...chart.roofs]
    .sort((a, b) => a.isMemory - b.isMemory || b.perSecond - a.perSecond)
    .map((roof) => {
      const [x1, x2, y1, y2] = [...roof.x.map(to.x), ...roof.y.map(to.y)];
      const name = textAt(roof.name)
        .toUpperCase()
        .replaceAll("_", " ")
        .replace("SCALAR", "scalar")
        .replace("VECTOR", "vector");
      const text = `${name} ${amount(roof.perSecond / 1e9)}${roof.isMemory ? " GB/s" : ""}`;
      const level = to.y(Math.log10(roof.perSecond) + (roof.isMemory ? chart.x[0] : 0));
      shift = Math.abs(level - lastY) < 15 ? shift + 125 : 0;
      lastY = level;
      const angle = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
      const label = roof.isMemory
        ? svg(
            "g",
            { transform: `rotate(${angle} ${x1} ${y1})` },
            axisLabel(x1 + 18 + shift, y1 - 4, text, "start"),
          )
        : axisLabel(x2 - 3 - shift, y2 - 4, text, "end");
      return [svg("line", { x1, y1, x2, y2, class: "roof" }), label];
    });
}

/** @param {Rate} row @param {number} index */
function dotChanges(row, index) {
  return { dot: index, function: row.function, chart: null };
}

/**
 * A dot's area tells its time. A function is a ring, so that its loop shows through.
 * @param {Rate[]} rows
 * @param {Chart} chart
 * @param {Projection} to
 * @param {Rate} picked
 */
function rooflineDots(rows, chart, to, picked) {
  const longest = Math.max(...chart.dots.map(([index]) => rows[index].time_s));
  const radiusOf = (/** @type {Rate} */ row) =>
    3.5 + 13 * Math.sqrt(row.time_s / longest) + (row.kind === "loop" ? 0 : 2);
  /** @type {number[][]} */
  const labelled = [];
  const dots = [...chart.dots].sort(([a], [b]) => radiusOf(rows[b]) - radiusOf(rows[a]));
  return dots.map(([index, x, y]) => {
    const row = rows[index];
    const [cx, cy, r, colour] = [to.x(x), to.y(y), radiusOf(row), DOT_KINDS[row.kind][1]];
    const tip = `${row.name}\n${duration(row.time_s)}, ${amount((row.operations === "int" ? row.gintops : row.gflops) ?? 0)} ${textAt(chart.unit)}`;
    const place = [row.kind === "loop" ? cx + r + 9 : cx - r - 7, cy + 4];
    const hasRoom =
      index < MOST_LABELS &&
      labelled.every(([a, b]) => Math.hypot(a - place[0], b - place[1]) > 13);
    if (hasRoom) labelled.push(place);
    const attributes = {
      class: `dot ${row.kind} ${row === picked ? "picked" : ""}`,
      "aria-label": tip,
      mousemove: (/** @type {MouseEvent} */ event) => showTip(tip, event),
      mouseleave: () => showTip(""),
    };
    return svg(
      "a",
      linkAttributes(dotChanges(row, index), attributes),
      svg("circle", { cx, cy, r, fill: colour, stroke: colour }),
      hasRoom && svg("text", { x: place[0], y: place[1], "text-anchor": "middle" }, row.label),
    );
  });
}

/** @param {Scope} scope @param {Rate} row */
function dotDetails(scope, row) {
  const items = DOT_FIGURES.flatMap(([key, label]) => {
    const column = scope.tables.roofline.columns.find((each) => each.key === key);
    if (!column || row[key] == null) return [];
    const text = textIn(row, key) ?? figureText(column, row);
    return [html("dt", {}, label), html("dd", { "data-key": key }, text)];
  });
  return html(
    "aside",
    {},
    html("h3", {}, row.label && `${row.label} · `, row.name),
    html("p", {}, placeOf(scope, row)),
    html("dl", {}, items),
    note(!row.counts_complete && "Its counts are partial."),
  );
}

/** @param {Scope} scope @param {Rate} row */
function dotSource(scope, row) {
  const line = row.hottest_line ?? row.line;
  if (line == null) return null;
  const lines = passagesOf(scope).find((passage) =>
    passage.some((each) => each.file === row.file && each.line === line),
  );
  return (
    lines &&
    card(
      `Source of ${row.name}`,
      passageTable(
        scope,
        lines.filter((each) => Math.abs(each.line - line) <= LINES_AROUND),
        line,
      ),
    )
  );
}

/** @param {Scope} scope @param {Chart} chart @param {Rate} picked */
function rooflineFigure(scope, chart, picked) {
  const width =
    chartWidth() > 2.6 * DETAILS_WIDTH ? chartWidth() - DETAILS_WIDTH - 24 : chartWidth();
  const height = Math.max(Math.min(0.56 * width, 500), 340);
  /** @type {Projection} */
  const to = {
    x: (power) => 54 + ((power - chart.x[0]) / (chart.x[1] - chart.x[0])) * (width - 62),
    y: (power) => 8 + ((chart.y[1] - power) / (chart.y[1] - chart.y[0])) * (height - 50),
  };
  const about = {
    name: `Roofline, ${textAt(chart.title)}`,
    width,
    height,
    key: legend(
      Object.entries(DOT_KINDS)
        .filter(([kind]) => scope.tables.roofline.rows.some((row) => row.kind === kind))
        .map(([, entry]) => entry),
    ),
  };
  return figure(
    about,
    logAxes(chart, to),
    roofLines(chart, to),
    rooflineDots(scope.tables.roofline.rows, chart, to, picked),
  ).element;
}

/**
 * The picked dot, else the picked function's, else the heaviest.
 * @param {Scope} scope
 */
function pickedDot(scope) {
  const rows = scope.tables.roofline.rows;
  const dot = rows[chosenNumber("dot", -1, rows.length - 1, -1)];
  if (dot && (dot.function ?? "") === chosen("function")) return dot;
  const first = scope.charts[chosenNumber("chart", 0, scope.charts.length - 1, 0)]?.dots[0];
  return (
    (!chosen("chart") && rows.find((row) => row.function === chosen("function"))) ||
    rows[first?.[0] ?? 0]
  );
}

/** @param {Scope} scope */
export function rooflineView(scope) {
  const table = scope.tables.roofline;
  const picked = pickedDot(scope);
  const chartOf = (/** @type {Rate} */ row) =>
    scope.charts.findIndex(({ dots }) => dots.some(([index]) => table.rows[index] === row));
  const shown = Math.max(chartOf(picked), 0);
  const name = (/** @type {Rate} */ row) =>
    link(dotChanges(row, table.rows.indexOf(row)), row.name, { class: "name", title: row.name });
  const choice = menu(
    "Operations",
    "chart",
    scope.charts.map((chart, i) => [`${i}`, textAt(chart.title)]),
    `${shown}`,
    { dot: null },
  );
  return [
    scope.charts.length
      ? card(
          null,
          toolbar(choice),
          html(
            "div",
            { class: "beside" },
            rooflineFigure(scope, scope.charts[shown], picked),
            dotDetails(scope, picked),
          ),
          note(
            "Each line is a roof: the most that this machine can do. Sloping roofs are those of memory, and flat ones those of arithmetic. A larger dot took longer, so a large dot far below the roofs has the most to gain.",
          ),
        )
      : card("Roofline", nothing(textAt(profile().withoutRoofs))),
    dotSource(scope, picked),
    card(
      "Rates",
      dataTable(table, {
        id: "roofline",
        canSearch: true,
        cells: { name },
        isPicked: (row) => row === picked,
      }),
    ),
  ];
}
