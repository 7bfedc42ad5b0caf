// A region's efficiencies and its time, each beside its formula. docs/metrics.md derives them.
import { figureIn } from "../data.js";
import { card, html, meter, note, nothing, swatch } from "../dom.js";
import { GREY, PALETTE, STATE_COLOURS } from "../figure.js";
import { duration, FORMATS, percent, plural } from "../format.js";

/** @type {Record<string, string>} */
const FORMULAS = {
  parallel: "U / T",
  mpi_parallel: "1 − (M + W) / T",
  mpi_communication: "1 − min m / E",
  mpi_load_balance: "MPI / Communication",
  mpi_load_balance_in: "(E − min k) / (E − min m)",
  mpi_load_balance_out: "MPI × E / (E − min k)",
  omp_parallel: "(U + M) / T",
  omp_load_balance: "(T − S − L) / (T − S)",
  omp_scheduling: "1 − S / T",
  omp_serialization: "(U + M) / (T − S − L)",
  device_offload: "1 − G / (T − M)",
  gpu_parallel: "mean K / E",
  gpu_load_balance: "mean K / max K",
  gpu_communication: "max K / max A",
  gpu_orchestration: "max A / E",
};

/** @type {Record<string, [symbol: string, colour: string]>} */
const TIME_PARTS = {
  "time.useful_s": ["U", STATE_COLOURS[0]],
  "time.mpi_s": ["M", STATE_COLOURS[2]],
  "time.idle_during_mpi_s": ["W", PALETTE[0]],
  "time.omp_imbalance_s": ["L", STATE_COLOURS[3]],
  "time.omp_scheduling_s": ["S", STATE_COLOURS[4]],
  "time.omp_serial_s": ["", GREY],
  "time.gpu_s": ["G", STATE_COLOURS[6]],
};

/** @param {number} efficiency */
export function efficiencyColour(efficiency) {
  return efficiency >= 0.8 ? STATE_COLOURS[0] : efficiency >= 0.6 ? PALETTE[1] : STATE_COLOURS[3];
}

/**
 * A heading's leading blanks tell its level.
 * @param {string} heading
 */
export function indented(heading) {
  return html("span", { style: `padding-left:${heading.search(/\S/) * 0.45}em` }, heading.trim());
}

/** @param {import("../rows.js").Column} column @param {number} value @param {boolean} hasGpu */
function efficiencyRow({ key, heading }, value, hasGpu) {
  const formula = FORMULAS[key.split(".")[1]];
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, indented(heading ?? "")),
    html("td", { class: "figure", "data-key": key }, FORMATS.ratio(value)),
    html("td", { class: "wide" }, meter([[value, efficiencyColour(value)]])),
    html("td", { class: "formula" }, hasGpu ? formula.replace("U + M", "U + M + G") : formula),
  );
}

/** @param {import("../data.js").Scope} scope */
function efficiencyCard(scope) {
  const {
    columns,
    rows: [region],
  } = scope.tables.regions;
  const hasNodes = (scope.tables.run.rows[0].nodes ?? 0) > 1;
  const shown = columns.filter(
    ({ key }) =>
      key.startsWith("efficiency.") &&
      figureIn(region, key) != null &&
      (hasNodes || !key.includes("load_balance_")),
  );
  const title = `Efficiency of ${region.name}`;
  if (!shown.length)
    return card(title, nothing("No whole process entered this region, so it has no efficiencies."));
  const rows = shown.map((column) =>
    efficiencyRow(column, figureIn(region, column.key) ?? 0, !!figureIn(region, "time.gpu_s")),
  );
  const ofMpi = `; m is a rank's (M + W) for each thread${hasNodes ? ", and k a node's" : ""}`;
  return card(
    title,
    html(
      "div",
      { class: "scroller" },
      html("table", { class: "plain", "data-table": "efficiency" }, html("tbody", {}, rows)),
    ),
    note(
      `E is the elapsed time, and T that of all threads${region["efficiency.mpi_communication"] == null ? "" : ofMpi}. The other letters are parts of T.${region["efficiency.gpu_parallel"] != null ? " K is a GPU's time in kernels, and A in kernels or copies." : ""}`,
    ),
  );
}

/** @param {import("../data.js").Scope} scope */
function timeCard(scope) {
  const {
    columns,
    rows: [region],
  } = scope.tables.regions;
  const total = region["time.total_s"] ?? 0;
  const time = (/** @type {string} */ key) => figureIn(region, key) ?? 0;
  const parts = columns.filter(({ key }) => key in TIME_PARTS && time(key) > 0);
  const rows = parts.map(({ key, heading }) =>
    html(
      "tr",
      {},
      html("th", { scope: "row", class: "wide" }, swatch(TIME_PARTS[key][1]), heading),
      html("td", { class: "formula" }, TIME_PARTS[key][0]),
      html("td", { class: "figure", "data-key": key }, duration(time(key))),
      html("td", { class: "figure" }, percent(time(key) / total)),
    ),
  );
  /** @type {[number, string][]} */
  const shares = parts.map(({ key }) => [time(key) / total, TIME_PARTS[key][1]]);
  return (
    total > 0 &&
    card(
      `Time of its ${plural(region.threads ?? 0, "thread")}`,
      html("div", { class: "split" }, meter(shares)),
      html("table", { class: "plain", "data-table": "time" }, html("tbody", {}, rows)),
      note(`E = ${duration(region.elapsed_s ?? 0)}, T = ${duration(total)}.`),
    )
  );
}

/** @param {import("../data.js").Scope} scope */
export function efficiencyCards(scope) {
  return html("div", { class: "pair" }, efficiencyCard(scope), timeCard(scope));
}
