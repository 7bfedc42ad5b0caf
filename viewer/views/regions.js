import { rowsIn, scopeNames, tableIn } from "../data.js";
import { card, html, note } from "../dom.js";
import { link } from "../selection.js";
import { dataTable } from "../table.js";
import { efficiencyCards } from "./efficiency.js";

/** @typedef {import("../data.js").Scope} Scope */

/** @param {Scope} scope @param {number} [top] */
export function regionList(scope, top) {
  const table = tableIn(scope.tables, "regions");
  const selectable = new Set(scopeNames().map((names) => names.region));
  const headings = {
    ...Object.fromEntries(
      table.columns.filter(({ key }) => key.includes(".")).map(({ key }) => [key, null]),
    ),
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
  const name = (/** @type {import("../data.js").Row} */ row) =>
    selectable.has(row.name)
      ? link({ region: row.name }, row.name, { class: "name" })
      : html("span", { class: "name" }, row.name);
  return dataTable(table, {
    id: "regions",
    headings,
    cells: { name },
    top,
    canSearch: !top && table.rows.length > 10,
  });
}

/** @param {Scope} scope */
export function regionsView(scope) {
  const isAlone = rowsIn(scope, "regions").length === 1 && !rowsIn(scope, "run")[0].selected_region;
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
