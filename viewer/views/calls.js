import { html } from "../dom.js";
import { duration } from "../format.js";
import { chosen } from "../selection.js";
import { tableCard } from "../table.js";
import { matrixCard } from "./matrix.js";

/** @typedef {import("../rows.js").MpiSite} MpiSite */

/**
 * A line from the quickest rank to the slowest, with a tick at the mean.
 * @param {MpiSite} site
 * @param {number} longest
 */
function spreadGlyph({ min_s, mean_s, max_s }, longest) {
  if (min_s == null || mean_s == null || max_s == null) return null;
  const at = (/** @type {number} */ time) => `${(100 * time) / longest}%`;
  return html(
    "span",
    {
      class: "spread",
      role: "img",
      "aria-label": `from ${duration(min_s)} to ${duration(max_s)}`,
    },
    html("span", { style: `left:${at(min_s)};width:${at(max_s - min_s)}` }),
    html("b", { style: `left:${at(mean_s)}` }),
  );
}

/** @param {import("../data.js").Scope} scope */
function sitesCard(scope) {
  const mpi = scope.tables.mpi;
  const longest = mpi.rows.reduce((most, site) => Math.max(most, site.max_s ?? 0), 1e-12);
  const isFirst = (/** @type {{key: string}} */ { key }) => ["name", "time_s"].includes(key);
  const columns = [
    ...mpi.columns.filter(isFirst),
    ...mpi.columns.filter((column) => !isFirst(column)),
    { key: "spread", heading: "Spread", type: "seconds", source: null },
  ];
  const rows = mpi.rows.map((site) => ({ ...site, spread: (site.max_s ?? 0) - (site.min_s ?? 0) }));
  const legend = `${mpi.legend} Spread runs from Min to Max, with a tick at Mean: a long line means that ranks wait for each other.`;
  return tableCard(
    "MPI call sites",
    { ...mpi, columns, rows, legend },
    {
      id: "mpi",
      scope,
      canSearch: true,
      headings: { mean_s: "Mean" },
      cells: { spread: (site) => spreadGlyph(site, longest) },
      functionOf: (site) => site.function,
      isPicked: (site) => [site.name, site.function].includes(chosen("function")),
    },
  );
}

/** @param {import("../data.js").Scope} scope */
export function mpiView(scope) {
  const { sizes, node_messages, run } = scope.tables;
  return [
    sitesCard(scope),
    matrixCard(scope),
    (run.rows[0].nodes ?? 0) > 1 &&
      tableCard("Messages between nodes", node_messages, { id: "node_messages" }),
    tableCard("Sizes of messages", sizes, { id: "sizes", scope }),
  ];
}

/** @param {import("../data.js").Scope} scope */
export function openmpView(scope) {
  return tableCard("OpenMP regions and tasks", scope.tables.openmp, {
    id: "openmp",
    scope,
    functionOf: (site) => site.function,
  });
}
