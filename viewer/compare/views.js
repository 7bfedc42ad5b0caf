// The views of `eaves compare`.
import { figureText } from "../cells.js";
import { comparison, distinct, figureIn, rowsWhere } from "../data.js";
import { card, html, note } from "../dom.js";
import { amount, duration, FORMATS } from "../format.js";
import { meaningOf } from "../meanings.js";
import { linePlot } from "../plot.js";
import { chosenAmong } from "../selection.js";
import { dataTable, tableCard } from "../table.js";
import { efficiencyColour, indented } from "../views/efficiency.js";

/** @template {import("../rows.js").Cells} Row @typedef {import("../rows.js").Table<Row>} Table */
/** @typedef {import("../rows.js").HistoryPoint} HistoryPoint */
/** @typedef {import("../rows.js").ComparisonTables} ComparisonTables */

/**
 * The experiments, or the chosen one's regions.
 * @param {"experiment" | "region"} key
 * @returns {string[]}
 */
export function comparedNames(key) {
  const rows = [...comparison().scaling.rows, ...comparison().history.rows];
  const experiments = distinct(rows, "experiment");
  return key === "experiment"
    ? experiments
    : distinct(
        rows.filter((row) => row.experiment === chosenAmong("experiment", experiments)),
        key,
      );
}

/** @template {{experiment: string, region?: string}} Row @param {Table<Row>} table */
export function chosenPoints(table) {
  const experiment = chosenAmong("experiment", comparedNames("experiment"));
  const region = chosenAmong("region", comparedNames("region"));
  return rowsWhere(
    table,
    (row) => row.experiment === experiment && (row.region ?? region) === region,
  );
}

/** @param {import("../rows.js").Change} change */
function verdictTag({ verdict = "" }) {
  const kind = ["slower", "worse", "more work"].includes(verdict)
    ? "bad"
    : ["faster", "better", "less work"].includes(verdict)
      ? "good"
      : "";
  return html("span", { class: `tag ${kind}` }, verdict);
}

/** @param {ComparisonTables} tables */
export function changesView({ regions, times, functions, loops, efficiencies }) {
  const cells = { verdict: verdictTag };
  return [
    tableCard("Regions", regions, {
      id: "regions",
      cells,
      headings: { parallel_before: "Efficiency before", parallel_after: "Efficiency after" },
    }),
    tableCard("Where the time went", times, { id: "times", cells }),
    tableCard("Functions", functions, {
      id: "functions",
      cells,
      canSearch: true,
      functionOf: (row) => row.name,
    }),
    tableCard("Loops", loops, { id: "loops", cells, functionOf: (row) => row.function }),
    tableCard("Efficiencies", efficiencies, {
      id: "efficiencies",
      headings: { key: "Meaning" },
      cells: { ...cells, name: (row) => indented(row.name), key: (row) => meaningOf(row.key) },
      top: 20,
    }),
  ];
}

/**
 * With a line for each figure, and efficiencies coloured.
 * @param {Table<import("../rows.js").ScalingPoint>} table
 */
function scalingTable({ columns, rows }) {
  const shown = columns.filter(
    ({ key, heading }) =>
      heading && key !== "size" && rows.some((row) => figureIn(row, key) != null),
  );
  const lines = shown.map((column) => {
    const meaning = meaningOf(column.key);
    const cells = rows.map((row) => {
      const value = figureIn(row, column.key);
      const style = meaning && value != null && `background:${efficiencyColour(value)}40`;
      return html(
        "td",
        { class: "figure", style, "data-key": column.key },
        figureText(column, row),
      );
    });
    return html(
      "tr",
      {},
      html("th", { scope: "row", title: column.source }, indented(column.heading ?? "")),
      cells,
      html("td", {}, meaning),
    );
  });
  const head = html(
    "tr",
    {},
    html("td"),
    rows.map((row) => html("th", { scope: "col", class: "figure", title: row.file }, row.size)),
  );
  return html(
    "div",
    { class: "scroller" },
    html(
      "table",
      { class: "turned", "data-table": "scaling" },
      html("thead", {}, head),
      html("tbody", {}, lines),
    ),
  );
}

/** @param {ComparisonTables} tables */
export function scalingView({ scaling, stop_scaling, runs }) {
  const table = chosenPoints(scaling);
  const { rows } = table;
  const [fewest, most] = [rows[0].threads, rows[rows.length - 1].threads];
  const places = rows.map((row, i) =>
    most > fewest ? (row.threads - fewest) / (most - fewest) : i / Math.max(rows.length - 1, 1),
  );
  const shared = { rows, places, labels: rows.map((row) => row.size), format: FORMATS.ratio };
  const serial = rows[0].fitted_serial_fraction;
  const amdahl = `Amdahl's law, ${serial == null ? "" : FORMATS.share(serial)} serial`;
  const plots = [
    linePlot({
      ...shared,
      name: "Speedup",
      lines: [
        ["speedup", "Measured"],
        ["amdahl_speedup", amdahl, true],
        ["ideal_speedup", "Ideal", true],
      ],
    }),
    linePlot({
      ...shared,
      name: "Efficiency",
      lines: [
        ["global_efficiency", "Global"],
        ["efficiency.parallel", "Parallel"],
        ["computation_scalability", "Computation scalability"],
      ],
    }),
  ];
  return [
    card(
      `${rows[0].mode === "weak" ? "Weak" : "Strong"} scaling of ${rows[0].region}`,
      html("div", { class: "plots" }, plots),
      scalingTable(table),
      note(`${runs.legend} ${table.legend}`),
    ),
    tableCard(
      `Functions that stop scaling in ${comparedNames("region")[0]}`,
      chosenPoints(stop_scaling),
      { id: "stop_scaling", functionOf: (row) => row.name },
    ),
  ];
}

/** @param {Table<HistoryPoint>} table */
function historyCard(table) {
  const { rows } = table;
  const places = rows.map((_, i) => (rows.length > 1 ? i / (rows.length - 1) : 0.5));
  const shared = { rows, places, labels: rows.map((row) => row.label) };
  /** @type {[keyof HistoryPoint, string][]} */
  const efficiencies = [
    ["efficiency.parallel", "Parallel"],
    ["efficiency.mpi_load_balance", "MPI balance"],
    ["efficiency.mpi_communication", "MPI communication"],
    ["efficiency.omp_load_balance", "OpenMP balance"],
    ["efficiency.omp_scheduling", "OpenMP scheduling"],
    ["efficiency.omp_serialization", "OpenMP serialization"],
  ];
  const plots = [
    linePlot({ ...shared, name: "Elapsed", format: duration, lines: [["elapsed_s", "Elapsed"]] }),
    linePlot({ ...shared, name: "Efficiency", format: FORMATS.ratio, lines: efficiencies }),
    linePlot({
      ...shared,
      name: "Counted work",
      format: amount,
      lines: [
        ["flops", "FLOPs"],
        ["instructions", "Instructions"],
      ],
    }),
  ];
  const latestFirst = { ...table, rows: [...rows].reverse() };
  return card(
    `${rows[0].region}, ${rows[0].size}`,
    html("div", { class: "plots" }, plots),
    dataTable(latestFirst, { id: "history" }),
  );
}

/** @param {ComparisonTables} tables */
export function historyView({ history }) {
  const table = chosenPoints(history);
  return distinct(table.rows, "size").map((size) =>
    historyCard(rowsWhere(table, (row) => row.size === size)),
  );
}

/** @param {ComparisonTables} tables */
export function runsView({ runs }) {
  return tableCard("Runs", runs, { id: "runs", canSearch: true, headings: { command: "Command" } });
}
