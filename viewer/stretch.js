// The hotspots of a stretch of the timeline. There are too many stretches to hold the tables of each,
// so these few sums are the only figures that the page works out itself.
import { html } from "./dom.js";
import { duration } from "./format.js";
import { link } from "./selection.js";
import { chosenRange } from "./views/zoom.js";

/** @typedef {import("./rows.js").Cells} Cells */
/** @typedef {import("./rows.js").MomentPath} MomentPath */
/** @typedef {{path: MomentPath[], time: number}} Stack The innermost frame comes first. */
/** @typedef {{frame: MomentPath, time: number, self: number, children: Map<string, CallNode>}} CallNode */

/**
 * Its steps and its words; null if the timeline shows the whole run.
 * @param {import("./data.js").Scope} scope
 */
export function chosenStretch({ threadsInState, tables }) {
  const [from, to] = chosenRange("from", "to", threadsInState.length);
  const step = tables.run.rows[0].elapsed_s / threadsInState.length;
  return to - from < threadsInState.length && tables.moments.count
    ? { from, to, text: `${duration(from * step)} to ${duration(to * step)}` }
    : null;
}

/** @param {import("./data.js").Scope} scope */
export function stretchChip(scope) {
  const text = chosenStretch(scope)?.text;
  const attributes = { class: "chip", "aria-label": `Drop the stretch ${text}` };
  return text && link({ from: null, to: null }, [html("span", {}, text), "✕"], attributes);
}

/** @param {import("./rows.js").ProfileTables} tables @param {number} from @param {number} to */
function stacksBetween({ moments, moment_paths }, from, to) {
  /** @type {Map<number, number>} */
  const times = new Map();
  for (const { path, step, self_s } of moments.rows)
    if (step >= from && step < to) times.set(path, (times.get(path) ?? 0) + self_s);
  return [...times].map(([leaf, time]) => {
    const path = [moment_paths.rows[leaf]];
    for (let at = path[0].caller; at != null; at = moment_paths.rows[at].caller)
      path.push(moment_paths.rows[at]);
    return { path, time };
  });
}

/** @param {MomentPath} frame */
function functionCells({ name, module, file, line, kind }) {
  return { name, module, file, line, kind };
}

/**
 * A row that is on a path twice gets its time once.
 * @param {Stack[]} stacks
 * @param {number} all
 * @param {(frame: MomentPath) => Cells} cellsOf
 */
function summedRows(stacks, all, cellsOf) {
  /** @type {Map<string, Cells & {self_s: number, total_s: number}>} */
  const rows = new Map();
  for (const { path, time } of stacks) {
    const keyed = new Map(path.map(cellsOf).map((cells) => [JSON.stringify(cells), cells]));
    [...keyed].forEach(([key, cells], depth) => {
      const row = rows.get(key) ?? { ...cells, self_s: 0, total_s: 0 };
      row.self_s += depth ? 0 : time;
      row.total_s += time;
      rows.set(key, row);
    });
  }
  return [...rows.values()]
    .map((row) => ({ ...row, self_share: row.self_s / all, total_share: row.total_s / all }))
    .sort((a, b) => b.self_s - a.self_s || b.total_s - a.total_s);
}

/**
 * The nodes under a root with no frame. A function that calls itself stays one node.
 * @param {Stack[]} stacks
 * @param {boolean} fromLeaf
 */
function callNodes(stacks, fromLeaf) {
  /** @type {Map<string, CallNode>} */
  const roots = new Map();
  for (const { path, time } of stacks) {
    let [children, lastKey] = [roots, ""];
    /** @type {CallNode | undefined} */
    let node;
    for (const frame of fromLeaf ? path : [...path].reverse()) {
      const key = JSON.stringify(functionCells(frame));
      if (key === lastKey) continue;
      node = children.get(key) ?? { frame, time: 0, self: 0, children: new Map() };
      node.time += time;
      children.set(key, node);
      [children, lastKey] = [node.children, key];
    }
    if (node) node.self += time;
  }
  return roots;
}

/**
 * In the order of the tree, the heavier child first, with the columns of both kinds of tree.
 * @param {Map<string, CallNode>} nodes
 * @param {number} all
 * @returns {Cells[]}
 */
function rowsOfCalls(nodes, all, depth = 0) {
  return [...nodes.values()]
    .sort((a, b) => b.time - a.time)
    .flatMap(({ frame, time, self, children }) => [
      {
        ...functionCells(frame),
        depth,
        self_s: self,
        total_s: time,
        total_share: time / all,
        time_s: time,
        share: time / all,
      },
      ...rowsOfCalls(children, all, depth + 1),
    ]);
}

/** @param {import("./rows.js").SourceLine[]} source @param {Cells[]} lines */
function sourceRows(source, lines) {
  const times = new Map(lines.map((row) => [`${row.file}:${row.line}`, row]));
  return source.map(({ file, line, text, function: name }) => {
    const { self_s, total_s } = times.get(`${file}:${line}`) ?? {};
    return { file, line, text, function: name, self_s, total_s };
  });
}

/**
 * The same scope, with its hotspots and its source cut to the chosen stretch.
 * @param {import("./data.js").Scope} scope
 * @returns {import("./data.js").Scope}
 */
export function cutToStretch(scope) {
  const { tables } = scope;
  const stretch = chosenStretch(scope);
  if (!stretch) return scope;
  const stacks = stacksBetween(tables, stretch.from, stretch.to);
  const all = stacks.reduce((sum, { time }) => sum + time, 0);
  /** @template {Cells} Row @param {import("./rows.js").Table<Row>} table @param {Cells[]} rows */
  const refill = (table, rows) => ({
    ...table,
    rows: /** @type {Row[]} */ (rows),
    count: rows.length,
    legend: `CPU time over all threads, from ${stretch.text}.`,
    whenEmpty: `This is not known from ${stretch.text} alone.`,
  });
  const lines = summedRows(stacks, all, (frame) => ({
    function: frame.name,
    file: frame.at_file,
    line: frame.at_line,
  }));
  const modules = summedRows(stacks, all, ({ module }) => ({ name: module.split("/").pop() }));
  const cut = {
    functions: refill(tables.functions, summedRows(stacks, all, functionCells)),
    modules: refill(tables.modules, modules),
    lines: refill(tables.lines, lines),
    source: refill(tables.source, sourceRows(tables.source.rows, lines)),
    top_down: refill(tables.top_down, rowsOfCalls(callNodes(stacks, false), all)),
    bottom_up: refill(tables.bottom_up, rowsOfCalls(callNodes(stacks, true), all)),
    loops: refill(tables.loops, []),
    assembly: refill(tables.assembly, []),
  };
  const forms = {
    top_down_loops: undefined,
    bottom_up_loops: undefined,
    top_down_wall: undefined,
    bottom_up_wall: undefined,
  };
  return { ...scope, tables: { ...tables, ...cut, ...forms } };
}
