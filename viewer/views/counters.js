import { distinct, rowsWhere } from "../data.js";
import { card, nothing } from "../dom.js";
import { chosenAmong, menu } from "../selection.js";
import { dataTable } from "../table.js";

/** @typedef {import("../data.js").Scope} Scope */

/** @param {Scope} scope */
function groupCards(scope) {
  const table = scope.tables.counters;
  if (!table.rows.length) return card("Counters", nothing(table.whenEmpty));
  const regions = distinct(table.rows, "region");
  const region = chosenAmong("of", regions);
  const choice =
    regions.length > 1 &&
    menu(
      "Of region",
      "of",
      regions.map((name) => [name, name]),
      region,
    );
  return distinct(table.rows, "group").map((group) =>
    card(
      `Group ${group}, in ${region}`,
      dataTable(
        rowsWhere(table, (row) => row.region === region && row.group === group),
        { id: "counters" },
        choice,
      ),
    ),
  );
}

/** @param {Scope} scope */
function timersCard(scope) {
  const table = scope.tables.timers;
  if (!table.rows.length)
    return card(
      "Timers",
      nothing(
        "The program has no timers. Build it with `-finstrument-functions` or TAU's calls, and repeat `eaves run`.",
      ),
    );
  const metrics = distinct(table.rows, "metric");
  const metric = chosenAmong("metric", metrics);
  const shown = rowsWhere(table, (row) => row.metric === metric);
  const columns = shown.columns.map((column) =>
    column.type === "seconds" && !shown.rows[0].unit ? { ...column, type: "exact" } : column,
  );
  const legend =
    "The mean of all threads, over the whole run. Share and Per call are of Inclusive. The Ranks view has each thread's.";
  const choice = menu(
    "Metric",
    "metric",
    metrics.map((name) => [name, name]),
    metric,
  );
  return card(
    "Timers",
    dataTable(
      { ...shown, columns, legend },
      { id: "timers", canSearch: true, functionOf: (row) => row.name },
      choice,
    ),
  );
}

/** @param {Scope} scope */
export function countersView(scope) {
  const events = scope.tables.events;
  const userEvents = scope.tables.user_events;
  return [
    groupCards(scope),
    events.rows.length > 0 &&
      card(
        "Events by function",
        dataTable(events, { id: "events", functionOf: (row) => row.name }),
      ),
    timersCard(scope),
    userEvents.rows.length > 0 &&
      card("The program's own numbers", dataTable(userEvents, { id: "user_events" })),
  ];
}
