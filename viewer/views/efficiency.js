// A region's efficiencies and its time, each beside its formula. docs/metrics.md derives them.
import { figureIn } from "../data.js";
import { card, html, meter, note, nothing, swatch } from "../dom.js";
import { COLOURS } from "../figure.js";
import { duration, FORMATS, percent, plural } from "../format.js";
import { THREAD_STATES } from "../states.js";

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

/** @param {number} efficiency */
export function efficiencyColour(efficiency) {
  return efficiency >= 0.8 ? COLOURS.green : efficiency >= 0.6 ? COLOURS.orange : COLOURS.red;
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

/**
 * A state's later parts are paler.
 * @param {import("../data.js").Scope} scope
 */
function timeParts({ tables: { regions } }) {
  return THREAD_STATES.flatMap(({ parts, colour, about }) =>
    parts.map((key, i) => ({
      key,
      about,
      colour: i ? `${colour}88` : colour,
      label: regions.columns.find((column) => column.key === key)?.heading,
      time: figureIn(regions.rows[0], key) ?? 0,
    })),
  ).filter(({ time }) => time > 0);
}

/** @param {import("../data.js").Scope} scope */
function timeCard(scope) {
  const { "time.total_s": total, threads, elapsed_s } = scope.tables.regions.rows[0];
  if (!total || !threads || elapsed_s == null) return null;
  const parts = timeParts(scope);
  const rows = parts.map(({ key, about, colour, label, time }) =>
    html(
      "tr",
      {},
      html(
        "th",
        { scope: "row", class: "wide" },
        swatch(colour),
        label,
        html("div", { class: "words" }, about),
      ),
      html("td", { class: "figure", "data-key": key }, duration(time)),
      html("td", { class: "figure" }, percent(time / total)),
    ),
  );
  return card(
    `Time of its ${plural(threads, "thread")}`,
    html("div", { class: "split" }, meter(parts.map(({ time, colour }) => [time / total, colour]))),
    html("table", { class: "plain", "data-table": "time" }, html("tbody", {}, rows)),
    note(
      threads > 1 &&
        `The threads' times add up to ${duration(total)}, in ${duration(elapsed_s)} of elapsed time.`,
    ),
  );
}

/** @param {import("../data.js").Scope} scope */
export function efficiencyCards(scope) {
  return html("div", { class: "pair" }, efficiencyCard(scope), timeCard(scope));
}
