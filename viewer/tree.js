// Rows that come in a tree's order with a `depth`, as a tree that can be sorted, searched and folded.

/** @typedef {import("./rows.js").Cells} Cells */
/**
 * `index` is the place of its row.
 * @typedef {{index: number, depth: number, children: Branch[], parent: Branch | null,
 *            isOpen?: boolean}} Branch
 */

/** @type {WeakMap<Cells[], Branch[]>} */
const knownTrees = new WeakMap();

/**
 * Each row's branch. It remembers which the reader has opened.
 * @param {Cells[]} rows
 */
export function branchesOf(rows) {
  let branches = knownTrees.get(rows);
  if (!branches) {
    /** @type {Branch[]} */
    const path = [];
    branches = rows.map(({ depth = 0 }, index) => {
      const parent = path[depth - 1] ?? null;
      const branch = { index, depth, children: [], parent };
      parent?.children.push(branch);
      path[depth] = branch;
      return branch;
    });
    knownTrees.set(rows, branches);
  }
  return branches;
}

/**
 * Those that pass the test, and all above them.
 * @param {Branch[]} branches
 * @param {(branch: Branch) => boolean} test
 */
export function withAncestors(branches, test) {
  /** @type {Set<Branch>} */
  const found = new Set();
  for (const branch of branches) {
    /** @type {Branch | null} */
    let at = test(branch) ? branch : null;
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
