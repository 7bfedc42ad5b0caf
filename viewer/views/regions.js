import { scopeNames } from "../data.js";
import { card, html, note } from "../dom.js";
import { link } from "../selection.js";
import { dataTable } from "../table.js";
import { efficiencyCards } from "./efficiency.js";

/** @typedef {import("../data.js").Scope} Scope */
/** @typedef {import("../rows.js").Region} Region */

/** @param {Scope} scope @param {number} [top] */
export function regionList(scope, top) {
  const table = scope.tables.regions;
  const selectable = new Set(scopeNames().map((names) => names.region));
  /** @type {{[Key in keyof Region]?: string}} */
  const headings = {
    lost_s: "Lost",
    flops: "FLOPs",
    ipc: "IPC",
    "efficiency.parallel": "Parallel",
    "efficiency.mpi_communication": "MPI comm.",
    "efficiency.mpi_load_balance": "MPI balance",
    "efficiency.omp_load_balance": "OpenMP balance",
    "efficiency.omp_scheduling": "Scheduling",
    "efficiency.omp_serialization": "Serialization",
    "efficiency.device_offload": "Offload",
    "efficiency.gpu_parallel": "Device",
  };
  const name = (/** @type {Region} */ row) =>
    selectable.has(row.name)
      ? link({ region: row.name }, row.name, { class: "name" })
      : html("span", { class: "name" }, row.name);
  return dataTable(table, {
    id: "regions",
    headings,
    only: ["name", "calls", "elapsed_s"],
    cells: { name },
    top,
    canSearch: !top && table.rows.length > 10,
  });
}

/**
 * Every run has Global, which the summary shows. A selection's table has only its own region.
 * @param {{count: number}} table
 */
export function lackOfRegions({ count }) {
  const names = new Set(scopeNames().flatMap(({ region }) => region || []));
  return (
    Math.max(count, names.size) < 2 &&
    "To name parts of the program, put `eaves_region_begin` and `eaves_region_end` around them, link with `-leaves`, and repeat `eaves run`."
  );
}

/** @param {Scope} scope */
export function regionsView(scope) {
  const about =
    "Lost is the part of the elapsed time that perfect efficiency would save. Picking a region cuts every view to it.";
  return [card("Regions", regionList(scope), note(about)), efficiencyCards(scope)];
}
