import { figureIn } from "../data.js";
import { card, legend, meter } from "../dom.js";
import { COLOURS, GREY } from "../figure.js";
import { chosen, switcher } from "../selection.js";
import { chosenStretch } from "../stretch.js";
import { dataTable } from "../table.js";
import { chosenView, lackOf } from "../tabs.js";
import { flameGraph } from "./flame.js";

/** @typedef {import("../data.js").Scope} Scope */
/** @typedef {import("../rows.js").Cells} Cells */
/** @typedef {import("../rows.js").Hotspot} Hotspot */
/** @template {Cells} Row @typedef {import("../rows.js").Table<Row>} Table */

/** @type {[key: keyof Hotspot, label: string, colour: string][]} */
const BUSY_LEVELS = [
  ["utilisation.idle_s", "Idle", GREY],
  ["utilisation.poor_s", "Poor", COLOURS.red],
  ["utilisation.ok_s", "Ok", COLOURS.orange],
  ["utilisation.ideal_s", "Ideal", COLOURS.green],
  ["utilisation.over_s", "Over", COLOURS.sky],
];
const OPEN_FROM_SHARE = 0.1;
export const SELF_AND_TOTAL =
  "Self is the CPU time of the function itself, and Total includes what it calls.";

function isHeavy(share = 0) {
  return share >= OPEN_FROM_SHARE;
}

/**
 * A loop's name starts with that of its function.
 * @param {import("../rows.js").Call} node
 */
export function functionOfNode(node) {
  return node.kind === "loop" ? node.name.slice(0, node.name.lastIndexOf(": loop at ")) : node.name;
}

/**
 * @template {Cells} Row
 * @param {Table<Row>} tree
 * @param {Table<Row> | undefined} withLoops
 * @param {Table<Row> | undefined} ofWallTime
 */
function chosenTree(tree, withLoops, ofWallTime) {
  return (
    (chosen("time") === "wall" && ofWallTime) || (chosen("loops") === "on" && withLoops) || tree
  );
}

/** @param {Scope} scope */
function showsWallTime({ tables }) {
  return chosen("time") === "wall" && !!tables.top_down_wall;
}

/** @param {Scope} scope */
function treeSwitches(scope) {
  return [
    scope.tables.top_down_wall &&
      switcher("time", { cpu: "CPU time", wall: "Wall time" }, { root: null }),
    scope.tables.top_down_loops &&
      !showsWallTime(scope) &&
      switcher("loops", { off: "Functions only", on: "With loops" }, { root: null }),
  ];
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
  return dataTable({ ...tree, columns }, options, treeSwitches(scope));
}

/** @param {Scope} scope */
function topDownTree({ tables }) {
  return chosenTree(tables.top_down, tables.top_down_loops, tables.top_down_wall);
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

/** @param {Scope} scope */
function hotspotForms(scope) {
  const { functions, loops, lines, modules, top_down, bottom_up, bottom_up_loops } = scope.tables;
  const flat = { scope, canSearch: true };
  return {
    functions: {
      label: "Functions",
      draw: () =>
        dataTable(
          { ...functions, legend: `${SELF_AND_TOTAL} ${functions.legend}` },
          {
            ...flat,
            id: "functions",
            functionOf: (row) => row.name,
            headings: {
              calls: "Calls",
              bytes: "Bytes",
              vector_share: "Vector",
              counts_complete: "",
            },
          },
        ),
    },
    loops: {
      label: "Loops",
      lack: lackOf(loops),
      draw: () =>
        dataTable(loops, {
          ...flat,
          id: "loops",
          absent: "",
          headings: { file: "Source" },
          startsOpen: (row) => isHeavy(row.total_share),
          functionOf: (row) => row.function,
        }),
    },
    lines: {
      label: "Lines",
      lack:
        !lines.columns.some(({ key }) => key === "line") && "No line is known. Build with `-g`.",
      draw: () => dataTable(lines, { ...flat, id: "lines", functionOf: (row) => row.function }),
    },
    modules: {
      label: "Modules",
      lack: lackOf(modules),
      draw: () => dataTable(modules, { ...flat, id: "modules" }),
    },
    "top-down": {
      label: "Top-down",
      lack: lackOf(top_down),
      draw: () =>
        callTree(scope, "top_down", topDownTree(scope), (node) => isHeavy(node.total_share)),
    },
    "bottom-up": {
      label: "Bottom-up",
      lack: lackOf(bottom_up),
      draw: () =>
        callTree(
          scope,
          "bottom_up",
          chosenTree(bottom_up, bottom_up_loops, scope.tables.bottom_up_wall),
          (node) => isHeavy(node.share) && node.depth < 2,
        ),
    },
    flame: {
      label: "Flame graph",
      lack: lackOf(top_down),
      draw: () =>
        flameGraph(topDownTree(scope), showsWallTime(scope) ? "wall" : "CPU", treeSwitches(scope)),
    },
    utilisation: {
      label: "Utilisation",
      lack: chosenStretch(scope) ? loops.whenEmpty : lackOf(top_down),
      draw: utilisationTable,
    },
  };
}

/** @param {Scope} scope */
export function hotspotsView(scope) {
  const { labels, notice, contents } = chosenView("show", hotspotForms(scope), scope);
  const section = card(null, contents);
  section.querySelector(".toolbar")?.prepend(switcher("show", labels));
  return [notice, section];
}
