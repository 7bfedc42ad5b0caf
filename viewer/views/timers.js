import { distinct, rowsWhere } from "../data.js";
import { chosenAmong, menu } from "../selection.js";
import { tableCard } from "../table.js";

/** @typedef {import("../data.js").Scope} Scope */

/** @param {Scope} scope */
function timersCard({ tables: { timers } }) {
  const metrics = distinct(timers.rows, "metric");
  const metric = chosenAmong("metric", metrics);
  const shown = rowsWhere(timers, (row) => row.metric === metric);
  const isTime = shown.rows.some((row) => row.unit);
  const columns = shown.columns.map((column) =>
    column.type === "seconds" && !isTime ? { ...column, type: "exact" } : column,
  );
  const legend =
    "The mean of all threads, over the whole run. Inclusive counts the timers inside this one, and Exclusive does not. Share and Per call are of Inclusive.";
  return tableCard(
    "Timers",
    { ...shown, columns, legend },
    { id: "timers", canSearch: true, functionOf: (row) => row.name },
    menu(
      "Metric",
      "metric",
      metrics.map((name) => [name, name]),
      metric,
    ),
  );
}

/** @param {Scope} scope */
export function timersView(scope) {
  return [
    timersCard(scope),
    tableCard("The program's own numbers", scope.tables.user_events, { id: "user_events" }),
  ];
}
