// The events that the run was asked for: from hardware counters, the kernel, or a counted run.
import { distinct, rowsWhere } from "../data.js";
import { chosenAmong, menu } from "../selection.js";
import { tableCard } from "../table.js";

/** @param {import("../data.js").Scope} scope */
export function eventsView({ tables: { counters, events } }) {
  const regions = distinct(counters.rows, "region");
  const region = chosenAmong("of", regions);
  const ofRegion = rowsWhere(counters, (row) => row.region === region);
  const choice =
    regions.length > 1 &&
    menu(
      "Of region",
      "of",
      regions.map((name) => [name, name]),
      region,
    );
  return [
    distinct(ofRegion.rows, "group").map((group, place) =>
      tableCard(
        `Group ${group}, in ${region}`,
        rowsWhere(ofRegion, (row) => row.group === group),
        { id: "counters" },
        place === 0 && choice,
      ),
    ),
    tableCard("Events by function", events, { id: "events", functionOf: (row) => row.name }),
  ];
}
