// The top-down tree, with callers above and widths by CPU time or wall time.
import { legend, note, svg } from "../dom.js";
import { chartWidth, figure, fitted, showTip } from "../figure.js";
import { duration, percent } from "../format.js";
import { chosen, chosenNumber, link, linkAttributes, toolbar } from "../selection.js";
import { foldNote } from "../table.js";
import { branchesOf } from "../tree.js";
import { functionOfNode } from "./hotspots.js";

/** @typedef {import("../tree.js").Branch} Branch */
/** @typedef {import("../rows.js").Callee} Callee */

const FRAME_HEIGHT = 24;
const NARROWEST_FRAME = 1.5;

// Pale, so that dark text reads on them in both themes.
/** @type {Record<string, [label: string, colour: string]>} */
const FRAME_KINDS = {
  code: ["Function", "#7fd0b9"],
  loop: ["Loop", "#ece48a"],
  mpi: ["MPI", "#8fbfe3"],
  openmp: ["OpenMP", "#f0a877"],
  gpu: ["GPU runtime", "#bfb0ee"],
  other: ["Other", "#c4c9d0"],
};

/** @param {Callee} row */
function frameKind(row) {
  return FRAME_KINDS[row.kind] ?? FRAME_KINDS.other;
}

/** @param {Callee} row @param {number} index @param {number} x @param {number} width */
function flameFrame(row, index, x, width) {
  const name = functionOfNode(row);
  const tip = `${row.name}\nTotal ${duration(row.total_s)} (${percent(row.total_share ?? 0)}), self ${duration(row.self_s)}`;
  const y = row.depth * FRAME_HEIGHT;
  const attributes = {
    class: name === chosen("function") ? "frame picked" : "frame",
    "aria-label": tip,
    mousemove: (/** @type {MouseEvent} */ event) => showTip(tip, event),
  };
  return svg(
    "a",
    linkAttributes({ function: name, root: index }, attributes),
    svg("rect", {
      x: x + 0.5,
      y: y + 1,
      width: width - 1,
      height: FRAME_HEIGHT - 2,
      rx: 2,
      fill: frameKind(row)[1],
    }),
    svg("text", { x: x + 5, y: y + FRAME_HEIGHT - 8 }, fitted(row.name, width - 10)),
  );
}

/** @param {Callee[]} rows @param {Branch[]} roots @param {number} width */
function placeFrames(rows, roots, width) {
  const scale = width / roots.reduce((sum, root) => sum + rows[root.index].total_s, 0);
  /** @type {[Branch, number, number][]} */
  const placed = [];
  const place = (/** @type {Branch[]} */ siblings, /** @type {number} */ left) => {
    let x = left;
    for (const branch of siblings) {
      const own = rows[branch.index].total_s * scale;
      if (own >= NARROWEST_FRAME) placed.push([branch, x, own]);
      x += own;
    }
  };
  place(roots, 0);
  for (const [branch, x] of placed) place(branch.children, x);
  for (let caller = roots[0].parent; caller; caller = caller.parent)
    placed.push([caller, 0, width]);
  return placed;
}

/**
 * @param {import("../rows.js").Table<Callee>} tree
 * @param {"CPU" | "wall"} clock
 * @param {import("../dom.js").Child} controls
 */
export function flameGraph(tree, clock, controls) {
  const branches = branchesOf(tree.rows);
  const root = branches[chosenNumber("root", -1, branches.length - 1, -1)];
  const width = chartWidth();
  const placed = placeFrames(
    tree.rows,
    root ? [root] : branches.filter((branch) => !branch.parent),
    width,
  );
  const depth = placed.reduce((most, [branch]) => Math.max(most, branch.depth), 0);
  const kinds = new Set(placed.map(([{ index }]) => frameKind(tree.rows[index])));
  const key = legend(Object.values(FRAME_KINDS).filter((kind) => kinds.has(kind)));
  const about = { name: "Flame graph", width, height: (depth + 1) * FRAME_HEIGHT, key };
  return [
    toolbar(controls, root && link({ root: null }, "Zoom out", { class: "button" })),
    figure(
      about,
      placed.map(([{ index }, x, own]) => flameFrame(tree.rows[index], index, x, own)),
    ).element,
    note(
      `Each function stands above those that it calls, as wide as its ${clock} time. Picking one zooms to it.`,
    ),
    foldNote(tree),
  ];
}
