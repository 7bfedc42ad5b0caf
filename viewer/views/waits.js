// Why ranks wait: each wait beside its cause, and the critical path.
import { placeOf } from "../cells.js";
import { functionLink } from "../selection.js";
import { tableCard } from "../table.js";

/** @typedef {import("../rows.js").Wait} Wait */

/**
 * Pale, so that none is taken for one of the threads' states.
 * @type {Record<string, [label: string, colour: string]>}
 */
export const WAIT_KINDS = {
  late_sender: ["Late sender", "#f4937a"],
  late_receiver: ["Late receiver", "#b9a7e6"],
  collective: ["Waiting at a collective", "#fdd49e"],
  transfer: ["Transfer", "#a9d8f0"],
  unknown: ["Unknown", "#c9ccd1"],
};

/** @param {import("../data.js").Scope} scope @param {Wait} wait */
function causeOfWait(scope, { cause, cause_file, cause_line }) {
  if (!cause || cause.startsWith("[")) return cause;
  return [functionLink(cause), " ", placeOf(scope, { file: cause_file, line: cause_line })];
}

/** @param {import("../data.js").Scope} scope */
export function waitsView(scope) {
  const { whereabouts, waits, delays, critical_path } = scope.tables;
  return [
    tableCard("Where the ranks were last seen", whereabouts, { id: "whereabouts" }),
    tableCard("Waits, and their causes", waits, {
      id: "waits",
      scope,
      absent: "",
      headings: { error_s: "±" },
      cells: { cause: (wait) => causeOfWait(scope, wait) },
    }),
    tableCard("The work that makes ranks wait", delays, {
      id: "delays",
      scope,
      absent: "",
      functionOf: (row) => row.function,
    }),
    tableCard("The critical path", critical_path, {
      id: "critical_path",
      scope,
      absent: "",
      functionOf: (row) => row.name,
    }),
  ];
}
