// The views of `eaves compare`.
import { figureText } from "../cells.js";
import { distinct, partOfPage, rowsWhere, tableIn } from "../data.js";
import { card, html, note, nothing } from "../dom.js";
import { amount, duration, FORMATS } from "../format.js";
import { chosenAmong } from "../selection.js";
import { dataTable } from "../table.js";
import { efficiencyColour, indented } from "../views/efficiency.js";
import { linePlot } from "./plot.js";

/** @typedef {import("../data.js").Row} Row */
/** @typedef {import("../data.js").Table} Table */

/** @param {string} name */
export function comparedTable(name) {
  return tableIn(partOfPage("comparison"), name);
}

/**
 * The experiments, or the chosen one's regions.
 * @param {"experiment" | "region"} key
 * @returns {string[]}
 */
export function comparedNames(key) {
  const rows = [...comparedTable("scaling").rows, ...comparedTable("history").rows];
  const experiments = distinct(rows, "experiment");
  return key === "experiment"
    ? experiments
    : distinct(
        rows.filter((row) => row.experiment === chosenAmong("experiment", experiments)),
        key,
      );
}

/** @param {string} name */
function chosenPoints(name) {
  const experiment = chosenAmong("experiment", comparedNames("experiment"));
  const region = chosenAmong("region", comparedNames("region"));
  return rowsWhere(
    comparedTable(name),
    (row) => row.experiment === experiment && (row.region ?? region) === region,
  );
}

/** @param {Row} row */
function verdictTag({ verdict }) {
  const kind = ["slower", "worse", "more work"].includes(verdict)
    ? "bad"
    : ["faster", "better", "less work"].includes(verdict)
      ? "good"
      : "";
  return html("span", { class: `tag ${kind}` }, verdict);
}

export function changesView() {
  if (!comparedTable("regions").rows.length)
    return card(
      "Changes",
      nothing("Changes are between two runs. Use `eaves compare BEFORE AFTER`."),
    );
  const cells = { verdict: verdictTag };
  const name = (/** @type {Row} */ row) => indented(row.name);
  const hint = "Both runs must be results of `eaves run`.";
  return [
    card("Regions", dataTable(comparedTable("regions"), { id: "regions", cells })),
    card(
      "Functions",
      dataTable(comparedTable("functions"), {
        id: "functions",
        cells,
        canSearch: true,
        functionOf: (row) => row.name,
        hint,
      }),
    ),
    card(
      "Loops",
      dataTable(comparedTable("loops"), {
        id: "loops",
        cells,
        functionOf: (row) => row.function,
        hint,
      }),
    ),
    card(
      "Efficiencies",
      dataTable(comparedTable("efficiencies"), {
        id: "efficiencies",
        cells: { ...cells, name },
        top: 20,
      }),
    ),
  ];
}

/**
 * With a line for each figure, and efficiencies coloured.
 * @param {Table} table
 */
function scalingTable({ columns, rows }) {
  const shown = columns.filter(
    ({ key, heading }) => heading && key !== "size" && rows.some((row) => row[key] != null),
  );
  const lines = shown.map((column) => {
    const isEfficiency = column.type === "ratio" && !column.key.endsWith("speedup");
    const cells = rows.map((row) => {
      const style =
        isEfficiency &&
        row[column.key] != null &&
        `background:${efficiencyColour(row[column.key])}40`;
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

export function scalingView() {
  const table = chosenPoints("scaling");
  const { rows } = table;
  if (!rows.length)
    return card("Scaling", nothing(`${table.whenEmpty} Use \`eaves compare SMALL LARGE\`.`));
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
      note(table.legend),
    ),
    card(
      `Functions that stop scaling in ${comparedNames("region")[0]}`,
      dataTable(chosenPoints("stop_scaling"), {
        id: "stop_scaling",
        functionOf: (row) => row.name,
      }),
    ),
  ];
}

/** @param {Table} table */
function historyCard(table) {
  const { rows } = table;
  const places = rows.map((_, i) => (rows.length > 1 ? i / (rows.length - 1) : 0.5));
  const shared = { rows, places, labels: rows.map((row) => row.label) };
  /** @type {[string, string][]} */
  const efficiencies = [
    ["efficiency.parallel", "Parallel"],
    ["efficiency.mpi_load_balance", "MPI balance"],
    ["efficiency.mpi_communication", "MPI communication"],
    ["efficiency.omp_load_balance", "OpenMP balance"],
    ["efficiency.omp_scheduling", "Scheduling"],
    ["efficiency.omp_serialization", "Serialization"],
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

export function historyView() {
  const table = chosenPoints("history");
  if (!table.rows.length)
    return card("History", nothing(`${table.whenEmpty} Use \`eaves compare FOLDER\`.`));
  return distinct(table.rows, "size").map((size) =>
    historyCard(rowsWhere(table, (row) => row.size === size)),
  );
}

export function runsView() {
  return card(
    "Runs",
    dataTable(comparedTable("runs"), {
      id: "runs",
      canSearch: true,
      headings: { command: "Command" },
    }),
  );
}
