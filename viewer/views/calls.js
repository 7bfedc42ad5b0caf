import { card, html } from "../dom.js";
import { duration } from "../format.js";
import { chosen } from "../selection.js";
import { dataTable } from "../table.js";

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
export function callsView(scope) {
  const mpi = scope.tables.mpi;
  const longest = mpi.rows.reduce((most, site) => Math.max(most, site.max_s ?? 0), 1e-12);
  const shared = {
    scope,
    functionOf: (/** @type {import("../rows.js").Site} */ site) => site.function,
  };
  const isFirst = (/** @type {{key: string}} */ { key }) => ["name", "time_s"].includes(key);
  const columns = [
    ...mpi.columns.filter(isFirst),
    ...mpi.columns.filter((column) => !isFirst(column)),
    { key: "spread", heading: "Spread", type: "seconds", source: null },
  ];
  const rows = mpi.rows.map((site) => ({ ...site, spread: (site.max_s ?? 0) - (site.min_s ?? 0) }));
  return [
    card(
      "MPI call sites",
      dataTable(
        { ...mpi, columns, rows },
        {
          ...shared,
          id: "mpi",
          canSearch: true,
          headings: { mean_s: "Mean" },
          cells: { spread: (site) => spreadGlyph(site, longest) },
          isPicked: (site) => [site.name, site.function].includes(chosen("function")),
          hint: "Start an MPI job with `eaves run -- mpirun -n 4 ./app`.",
        },
      ),
    ),
    card(
      "OpenMP regions and tasks",
      dataTable(scope.tables.openmp, {
        ...shared,
        id: "openmp",
        hint: "Build with `-fopenmp`, and repeat `eaves run`.",
      }),
    ),
  ];
}
