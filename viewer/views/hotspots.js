import { tableIn } from "../data.js";
import { card, legend, meter } from "../dom.js";
import { GREY, PALETTE, STATE_COLOURS } from "../figure.js";
import { chosen, chosenAmong, switcher } from "../selection.js";
import { dataTable } from "../table.js";
import { flameGraph } from "./flame.js";

/** @typedef {import("../data.js").Scope} Scope */
/** @typedef {import("../data.js").Row} Row */
/** @typedef {import("../dom.js").Child} Child */

/** @type {[key: string, label: string, colour: string][]} */
const BUSY_LEVELS = [
  ["utilisation.idle_s", "Idle", GREY],
  ["utilisation.poor_s", "Poor", STATE_COLOURS[3]],
  ["utilisation.ok_s", "Ok", PALETTE[1]],
  ["utilisation.ideal_s", "Ideal", STATE_COLOURS[0]],
  ["utilisation.over_s", "Over", STATE_COLOURS[2]],
];
const OPEN_FROM_SHARE = 0.1;

/**
 * A loop's name starts with that of its function.
 * @param {Row} node
 */
export function functionOfNode(node) {
  return node.kind === "loop" ? node.name.slice(0, node.name.lastIndexOf(": loop at ")) : node.name;
}

/** @param {Scope} scope @param {string} name */
function chosenTree(scope, name) {
  const withLoops = `${name}_loops`;
  return tableIn(
    scope.tables,
    chosen("loops") === "on" && withLoops in scope.tables ? withLoops : name,
  );
}

/** @param {Scope} scope */
function loopSwitch(scope) {
  return (
    "top_down_loops" in scope.tables &&
    switcher("loops", { off: "Functions only", on: "With loops" }, { root: null })
  );
}

/** @param {Scope} scope @param {string} name @param {(node: Row) => boolean} startsOpen */
function callTree(scope, name, startsOpen) {
  const options = {
    id: name,
    scope,
    canSearch: true,
    startsOpen,
    functionOf: functionOfNode,
    headings: { file: "Source" },
  };
  return dataTable(chosenTree(scope, name), options, loopSwitch(scope));
}

/** @param {Scope} scope */
function utilisationTable(scope) {
  const table = tableIn(scope.tables, "functions");
  const most = table.rows[0]?.self_s;
  const headings = Object.fromEntries([
    ...table.columns
      .filter(({ key }) => !["name", "self_s"].includes(key))
      .map(({ key }) => [key, null]),
    ...BUSY_LEVELS,
    ["self_share", "Utilisation"],
  ]);
  const bar = (/** @type {Row} */ row) =>
    meter(
      ...BUSY_LEVELS.map(
        ([key, , colour]) => /** @type {[number, string]} */ ([row[key] / most, colour]),
      ),
    );
  const columns = table.columns.map((column) =>
    column.key === "self_share" ? { ...column, type: "ratio" } : column,
  );
  const about =
    "Self CPU time, by the share of the node's cores that did useful work meanwhile: none, up to 50%, up to 85%, about all, and more threads than CPUs.";
  return dataTable(
    { ...table, columns, legend: about },
    {
      id: "utilisation",
      canSearch: true,
      headings,
      cells: { self_share: bar },
      functionOf: (row) => row.name,
    },
    legend(BUSY_LEVELS.map(([, label, colour]) => [label, colour])),
  );
}

/**
 * @param {Scope} scope
 * @param {string} id
 * @param {Partial<import("../table.js").TableOptions>} options
 */
function flatProfile(scope, id, options) {
  return dataTable(tableIn(scope.tables, id), { id, scope, canSearch: true, ...options });
}

/** @type {Record<string, [label: string, draw: (scope: Scope) => Child]>} */
const HOTSPOT_FORMS = {
  functions: [
    "Functions",
    (scope) =>
      flatProfile(scope, "functions", {
        functionOf: (row) => row.name,
        headings: { calls: "Calls", bytes: "Bytes", vector_share: "Vector", counts_complete: "" },
      }),
  ],
  loops: [
    "Loops",
    (scope) =>
      flatProfile(scope, "loops", {
        absent: "",
        headings: { file: "Source" },
        startsOpen: (row) => row.total_share >= OPEN_FROM_SHARE,
        functionOf: (row) => row.function,
      }),
  ],
  lines: ["Lines", (scope) => flatProfile(scope, "lines", { functionOf: (row) => row.function })],
  modules: ["Modules", (scope) => flatProfile(scope, "modules", {})],
  "top-down": [
    "Top-down",
    (scope) => callTree(scope, "top_down", (node) => node.total_share >= OPEN_FROM_SHARE),
  ],
  "bottom-up": [
    "Bottom-up",
    (scope) =>
      callTree(scope, "bottom_up", (node) => node.share >= OPEN_FROM_SHARE && node.depth < 2),
  ],
  flame: ["Flame graph", (scope) => flameGraph(chosenTree(scope, "top_down"), loopSwitch(scope))],
  utilisation: ["Utilisation", utilisationTable],
};

/** @param {Scope} scope */
export function hotspotsView(scope) {
  const labels = Object.fromEntries(
    Object.entries(HOTSPOT_FORMS).map(([key, [label]]) => [key, label]),
  );
  const [, draw] = HOTSPOT_FORMS[chosenAmong("show", Object.keys(labels))];
  const section = card(null, draw(scope));
  section.querySelector(".toolbar")?.prepend(switcher("show", labels));
  return section;
}
