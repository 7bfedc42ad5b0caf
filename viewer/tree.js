// Rows that come in a tree's order with a `depth`, as a tree that can be sorted, searched and folded.

/** @typedef {import("./data.js").Row} Row */
/**
 * @typedef {{row: Row, index: number, children: Branch[], parent: Branch | null, isOpen?: boolean}}
 *   Branch
 */

/** @type {WeakMap<Row[], Branch[]>} */
const knownTrees = new WeakMap();

/**
 * Each row's branch. It remembers which the reader has opened.
 * @param {Row[]} rows
 */
export function branchesOf(rows) {
  let branches = knownTrees.get(rows);
  if (!branches) {
    /** @type {Branch[]} */
    const path = [];
    branches = rows.map((row, index) => {
      const parent = path[row.depth - 1] ?? null;
      const branch = { row, index, children: [], parent };
      parent?.children.push(branch);
      path[row.depth] = branch;
      return branch;
    });
    knownTrees.set(rows, branches);
  }
  return branches;
}

/**
 * Those that pass the test, and all above them.
 * @param {Branch[]} branches
 * @param {(row: Row) => boolean} test
 */
export function withAncestors(branches, test) {
  /** @type {Set<Branch>} */
  const found = new Set();
  for (const branch of branches) {
    /** @type {Branch | null} */
    let at = test(branch.row) ? branch : null;
    for (; at && !found.has(at); at = at.parent) found.add(at);
  }
  return found;
}

/**
 * The first `limit` branches that show, in order. With no recursion, because stacks can be deep.
 * @param {Branch[]} roots
 * @param {(branch: Branch) => boolean} isOpen
 * @param {(siblings: Branch[]) => Branch[]} arrange
 * @param {number} limit
 */
export function visibleBranches(roots, isOpen, arrange, limit) {
  const visible = [];
  const pending = arrange(roots).reverse();
  for (let branch = pending.pop(); branch && visible.length < limit; branch = pending.pop()) {
    visible.push(branch);
    if (isOpen(branch)) for (const child of arrange(branch.children).reverse()) pending.push(child);
  }
  return visible;
}
