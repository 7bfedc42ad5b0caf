import { figureIn } from "../data.js";
import { card, legend, meter } from "../dom.js";
import { COLOURS, GREY } from "../figure.js";
import { chosen, chosenAmong, switcher } from "../selection.js";
import { dataTable } from "../table.js";
import { flameGraph } from "./flame.js";

/** @typedef {import("../data.js").Scope} Scope */
/** @typedef {import("../rows.js").Cells} Cells */
/** @typedef {import("../rows.js").Hotspot} Hotspot */
/** @template {Cells} Row @typedef {import("../rows.js").Table<Row>} Table */
/** @typedef {import("../dom.js").Child} Child */

/** @type {[key: keyof Hotspot, label: string, colour: string][]} */
const BUSY_LEVELS = [
  ["utilisation.idle_s", "Idle", GREY],
  ["utilisation.poor_s", "Poor", COLOURS.red],
  ["utilisation.ok_s", "Ok", COLOURS.orange],
  ["utilisation.ideal_s", "Ideal", COLOURS.green],
  ["utilisation.over_s", "Over", COLOURS.sky],
];
const OPEN_FROM_SHARE = 0.1;

/**
 * A loop's name starts with that of its function.
 * @param {import("../rows.js").Call} node
 */
export function functionOfNode(node) {
  return node.kind === "loop" ? node.name.slice(0, node.name.lastIndexOf(": loop at ")) : node.name;
}

/** @template {Cells} Row @param {Table<Row>} tree @param {Table<Row>} [withLoops] */
function chosenTree(tree, withLoops) {
  return (chosen("loops") === "on" && withLoops) || tree;
}

/** @param {Scope} scope */
function loopSwitch(scope) {
  return (
    scope.tables.top_down_loops &&
    switcher("loops", { off: "Functions only", on: "With loops" }, { root: null })
  );
}

/**
 * @template {import("../rows.js").Call} Row
 * @param {Scope} scope
 * @param {string} id
 * @param {Table<Row>} tree
 * @param {(node: Row) => boolean} startsOpen
 */
function callTree(scope, id, tree, startsOpen) {
  const columns = tree.columns.map((column) =>
    column.key === "file" ? { ...column, heading: "Source" } : column,
  );
  const options = { id, scope, canSearch: true, startsOpen, functionOf: functionOfNode };
  return dataTable({ ...tree, columns }, options, loopSwitch(scope));
}

/** @param {Scope} scope */
function topDownTree({ tables }) {
  return chosenTree(tables.top_down, tables.top_down_loops);
}

/** @param {Scope} scope */
function utilisationTable(scope) {
  const table = scope.tables.functions;
  const most = table.rows[0]?.self_s || 1;
  /** @type {{[Key in keyof Hotspot]?: string}} */
  const headings = { self_share: "Utilisation" };
  for (const [key, label] of BUSY_LEVELS) headings[key] = label;
  const bar = (/** @type {Hotspot} */ row) =>
    meter(BUSY_LEVELS.map(([key, , colour]) => [(figureIn(row, key) ?? 0) / most, colour]));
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
      only: ["name", "self_s"],
      cells: { self_share: bar },
      functionOf: (row) => row.name,
    },
    legend(BUSY_LEVELS.map(([, label, colour]) => [label, colour])),
  );
}

/**
 * @template {Cells} Row
 * @param {Scope} scope
 * @param {Table<Row>} table
 * @param {import("../table.js").TableOptions<Row>} options
 */
function flatProfile(scope, table, options) {
  return dataTable(table, { scope, canSearch: true, ...options });
}

/** @type {Record<string, [label: string, draw: (scope: Scope) => Child]>} */
const HOTSPOT_FORMS = {
  functions: [
    "Functions",
    (scope) =>
      flatProfile(scope, scope.tables.functions, {
        id: "functions",
        functionOf: (row) => row.name,
        headings: { calls: "Calls", bytes: "Bytes", vector_share: "Vector", counts_complete: "" },
      }),
  ],
  loops: [
    "Loops",
    (scope) =>
      flatProfile(scope, scope.tables.loops, {
        id: "loops",
        absent: "",
        headings: { file: "Source" },
        startsOpen: (row) => (row.total_share ?? 0) >= OPEN_FROM_SHARE,
        functionOf: (row) => row.function,
      }),
  ],
  lines: [
    "Lines",
    (scope) =>
      flatProfile(scope, scope.tables.lines, { id: "lines", functionOf: (row) => row.function }),
  ],
  modules: ["Modules", (scope) => flatProfile(scope, scope.tables.modules, { id: "modules" })],
  "top-down": [
    "Top-down",
    (scope) =>
      callTree(
        scope,
        "top_down",
        topDownTree(scope),
        (node) => (node.total_share ?? 0) >= OPEN_FROM_SHARE,
      ),
  ],
  "bottom-up": [
    "Bottom-up",
    (scope) =>
      callTree(
        scope,
        "bottom_up",
        chosenTree(scope.tables.bottom_up, scope.tables.bottom_up_loops),
        (node) => (node.share ?? 0) >= OPEN_FROM_SHARE && node.depth < 2,
      ),
  ],
  flame: ["Flame graph", (scope) => flameGraph(topDownTree(scope), loopSwitch(scope))],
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
