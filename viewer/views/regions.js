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

/** @param {Scope} scope */
export function regionsView(scope) {
  const isAlone = new Set(scopeNames().map(({ region }) => region)).size <= 2;
  const hint =
    "To name parts of the program, put `eaves_region_begin` and `eaves_region_end` around them, link with `-leaves`, and repeat `eaves run`.";
  return [
    efficiencyCards(scope),
    card(
      "Regions",
      regionList(scope),
      note(
        isAlone
          ? hint
          : "Lost = Elapsed × (1 − Parallel), or with GPUs (1 − Device). Picking a region cuts every view to it.",
      ),
    ),
  ];
}
