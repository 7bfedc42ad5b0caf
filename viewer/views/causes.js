// Files, locks and memory.
import { card, html, note } from "../dom.js";
import { duration, FORMATS } from "../format.js";
import { linePlot } from "../plot.js";
import { tableCard } from "../table.js";

/** @typedef {import("../data.js").Scope} Scope */

/** @param {import("../rows.js").Place} row */
function functionInRow(row) {
  return row.function;
}

/** @param {Scope} scope */
export function ioView(scope) {
  return [
    tableCard("Files", scope.tables.files, { id: "files", canSearch: true }),
    tableCard("The calls that use them", scope.tables.io, {
      id: "io",
      scope,
      canSearch: true,
      headings: { call: "Call", mean_bytes: "Request" },
      functionOf: functionInRow,
    }),
  ];
}

/** @param {Scope} scope */
export function locksView(scope) {
  const { locks, false_sharing } = scope.tables;
  return [
    tableCard("Waits for locks", locks, { id: "locks", scope, functionOf: functionInRow }),
    tableCard("False sharing", false_sharing, {
      id: "false_sharing",
      scope,
      functionOf: functionInRow,
    }),
  ];
}

/** @param {Scope} scope */
function residentCard({ tables: { resident, run } }) {
  const { rows } = resident;
  if (rows.length < 2) return null;
  /** @type {[keyof import("../rows.js").Resident, string][]} */
  const lines = [["largest_bytes", "Largest process"]];
  if (rows.some((row) => row.total_bytes > row.largest_bytes))
    lines.push(["total_bytes", "All processes"]);
  const plot = linePlot({
    name: "Resident memory",
    rows,
    places: rows.map((row) => Math.min(row.time_s / run.rows[0].elapsed_s, 1)),
    labels: rows.map((row) => duration(row.time_s)),
    format: FORMATS.bytes,
    lines,
  });
  return card(null, html("div", { class: "plots" }, plot), note(resident.legend));
}

/** @param {Scope} scope */
export function memoryView(scope) {
  return [
    residentCard(scope),
    tableCard("The kernel and the allocator", scope.tables.memory, {
      id: "memory",
      scope,
      functionOf: (row) => row.name,
    }),
    tableCard("Nodes", scope.tables.nodes, { id: "nodes" }),
  ];
}
