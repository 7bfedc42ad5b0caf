import { textAt, threadStates } from "../data.js";
import { card, legend, note, nothing } from "../dom.js";
import { COLOURS, chartWidth, fitted, GREY, PALETTE } from "../figure.js";
import { amount, duration, percent } from "../format.js";
import { chosen, chosenAmong, functionLink, menu, switcher, toolbar } from "../selection.js";
import { tableCard } from "../table.js";
import { barChart } from "./bars.js";
import { dormantNote, lanesIn } from "./lanes.js";

/** @typedef {import("../data.js").Metric} Metric */
/** @typedef {import("../data.js").Lane} Lane */
/** @typedef {import("./bars.js").BarPart} BarPart */
/**
 * @typedef {{metric: Metric, lanes: Lane[], isInclusive: boolean, isPercent: boolean, parts:
 *   BarPart[], format: (value: number) => string}} Spread
 */

const NARROWEST_PANEL = 200;

/** @param {Metric} metric @param {boolean} isPercent @param {number[]} values */
function inChosenUnit(metric, isPercent, values) {
  return isPercent
    ? values.map((value, i) => (metric.total[i] ? value / metric.total[i] : 0))
    : values;
}

/**
 * A function keeps its colour in all of a metric's charts.
 * @param {Metric} metric
 * @param {boolean} isInclusive
 * @param {boolean} isPercent
 */
function partsOf(metric, isInclusive, isPercent) {
  return metric.series
    .map((series, place) => ({
      name: textAt(series.name),
      colour:
        series.state === undefined ? (PALETTE[place] ?? GREY) : threadStates()[series.state].colour,
      values: inChosenUnit(
        metric,
        isPercent,
        (isInclusive && series.inclusive) || series.exclusive,
      ),
      canPick: series.state === undefined,
    }))
    .filter((part) => part.values[part.values.length - 1] > 0);
}

/** @param {BarPart} part */
function alone(part) {
  return [{ ...part, colour: part.colour === GREY ? COLOURS.sky : part.colour }];
}

/** @param {Spread} spread */
function stackedChart({ metric, lanes, isPercent, parts, format }) {
  const shown = parts.filter(
    (part) => part.colour !== GREY || !part.canPick || part.name === chosen("function"),
  );
  const values = inChosenUnit(metric, isPercent, metric.total).map((total, i) =>
    Math.max(
      shown.reduce((rest, part) => rest - part.values[i], total),
      0,
    ),
  );
  const hasOthers = shown.length < parts.length || metric.folded > 0;
  const stack = hasOthers
    ? [...shown, { name: "All others", colour: "var(--faint)", values, canPick: false }]
    : shown;
  const key = legend(
    stack.map(({ name, colour, canPick }) => [
      canPick ? functionLink(name, fitted(name, 320)) : name,
      colour,
    ]),
  );
  return barChart({ name: textAt(metric.name), lanes, panels: [stack], format, key });
}

/**
 * Inclusive figures overlap, so they stand side by side.
 * @param {Spread} spread
 */
function sideBySide({ metric, lanes, parts, format }) {
  const heaviest = [...parts].sort((a, b) => b.values[lanes.length] - a.values[lanes.length]);
  const differs = (/** @type {BarPart} */ part, /** @type {number} */ i) =>
    !heaviest[i + 1] || heaviest[i + 1].values[lanes.length] < 0.97 * part.values[lanes.length];
  const count = Math.max(Math.floor(chartWidth() / NARROWEST_PANEL) - 1, 1);
  const panels = heaviest.filter(differs).slice(0, count).map(alone);
  return [
    barChart({ name: `Inclusive ${textAt(metric.name)}`, lanes, panels, format }),
    note(
      "Inclusive figures overlap, so they are not stacked. Of callers with nearly the same figure, only the last is drawn.",
    ),
  ];
}

/** @param {Spread} spread */
function pickedCard({ metric, lanes, isInclusive, parts, format }) {
  const name = chosen("function");
  const part = parts.find((each) => each.name === name);
  if (!name || !parts[0].canPick) return null;
  const title = `${isInclusive ? "Inclusive" : "Exclusive"} ${textAt(metric.name)} of ${name}`;
  const isKept = !metric.folded || metric.series.some((series) => textAt(series.name) === name);
  const absence = isKept
    ? "It has none here."
    : "This page keeps only the heaviest functions for each rank. Use `eaves report FILE functions --rank N`.";
  return card(
    title,
    part
      ? barChart({ name: "Function across ranks", lanes, panels: [alone(part)], format })
      : nothing(absence),
  );
}

/** @param {Spread} spread */
function spreadTable({ metric, lanes, isPercent, parts }) {
  const rows = parts.map(({ name, values }) => {
    let [least, most] = [0, 0];
    for (let i = 0; i < lanes.length; i++) {
      least = values[i] < values[least] ? i : least;
      most = values[i] > values[most] ? i : most;
    }
    return {
      name,
      mean: values[lanes.length],
      least: values[least],
      most: values[most],
      on: textAt(lanes[most].name),
    };
  });
  const [source, type] = [
    textAt(metric.source),
    isPercent ? "share" : metric.isTime ? "seconds" : "number",
  ];
  const columns = [
    { key: "name", heading: "Name", type: "name", source: null },
    { key: "mean", heading: "Mean", type, source },
    { key: "least", heading: "Least", type, source },
    { key: "most", heading: "Most", type, source },
    { key: "on", heading: "Most on", type: "text", source: null },
  ];
  const about = `These figures are ${source}. The mean is over all threads that have a bar; Least and Most are the lowest and the highest among the bars.`;
  return {
    rows: rows.sort((a, b) => b.mean - a.mean),
    columns,
    count: rows.length + metric.folded,
    legend: about,
    whenEmpty: "",
  };
}

/** @param {import("../data.js").Scope} scope */
export function ranksView(scope) {
  const names = scope.metrics.map((metric) => textAt(metric.name));
  const metric = scope.metrics[names.indexOf(chosenAmong("metric", names))];
  const hasCallers = metric.series.some((series) => series.inclusive !== null);
  const [isInclusive, isPercent] = [
    hasCallers && chosen("figures") === "inclusive",
    chosen("unit") === "percent",
  ];
  const format = isPercent ? percent : metric.isTime ? duration : amount;
  const spread = {
    metric,
    lanes: lanesIn(scope),
    isInclusive,
    isPercent,
    format,
    parts: partsOf(metric, isInclusive, isPercent),
  };
  const controls = toolbar(
    menu(
      "Metric",
      "metric",
      names.map((name) => [name, name]),
      textAt(metric.name),
    ),
    hasCallers && switcher("figures", { exclusive: "Exclusive", inclusive: "Inclusive" }),
    switcher("unit", { value: "Value", percent: "Percent" }),
  );
  const functionOf = (/** @type {import("../rows.js").Named} */ row) =>
    spread.parts[0].canPick ? row.name : undefined;
  const hasParts = spread.parts.length > 0;
  return [
    card(
      null,
      controls,
      hasParts && (isInclusive ? sideBySide : stackedChart)(spread),
      note(hasCallers && "Exclusive is a function's own figure, and Inclusive adds what it calls."),
      note(dormantNote()),
    ),
    hasParts && pickedCard(spread),
    tableCard("Spread over threads", spreadTable(spread), {
      id: "spread",
      functionOf,
      canSearch: true,
    }),
    tableCard("Processes", scope.tables.ranks, { id: "ranks", headings: { where: "Where" } }),
  ];
}
