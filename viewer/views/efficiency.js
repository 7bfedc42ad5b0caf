// A region's efficiencies and its time, each explained in words.
import { figureIn, threadStates } from "../data.js";
import { card, html, meter, note, swatch } from "../dom.js";
import { COLOURS } from "../figure.js";
import { duration, FORMATS, percent, plural } from "../format.js";
import { meaningOf } from "../meanings.js";

/** @param {number} efficiency */
export function efficiencyColour(efficiency) {
  return efficiency >= 0.8 ? COLOURS.green : efficiency >= 0.6 ? COLOURS.orange : COLOURS.red;
}

/**
 * A heading's leading blanks tell its level.
 * @param {string} heading
 */
export function indented(heading) {
  return html("span", { style: `padding-left:${heading.search(/\S/) * 0.45}em` }, heading.trim());
}

/** @param {import("../rows.js").Column} column @param {number} value */
function efficiencyRow({ key, heading }, value) {
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, indented(heading ?? "")),
    html("td", { class: "figure", "data-key": key }, FORMATS.ratio(value)),
    html("td", {}, meter([[value, efficiencyColour(value)]])),
    html("td", { class: "wide" }, meaningOf(key)),
  );
}

/** @param {import("../data.js").Scope} scope */
function efficiencyCard({ tables: { regions, run } }) {
  const [region] = regions.rows;
  const { nodes = 0, ranks } = run.rows[0];
  // Columns are only ever added at the end, but these two belong beneath the communication.
  const isPart = (/** @type {{key: string}} */ { key }) => /mpi_(serialization|transfer)/.test(key);
  const columns = regions.columns
    .filter((column) => !isPart(column))
    .flatMap((column) =>
      column.key === "efficiency.mpi_communication"
        ? [column, ...regions.columns.filter(isPart)]
        : column,
    );
  const rows = columns.flatMap((column) => {
    const value = column.key.startsWith("efficiency.") ? figureIn(region, column.key) : undefined;
    const isOfNodes = column.key.includes("load_balance_");
    return value == null || (isOfNodes && nodes < 2) ? [] : efficiencyRow(column, value);
  });
  // One thread with no MPI or GPU waits for nobody.
  if (rows.length < 2 || (rows.length === 2 && region.threads === 1)) return null;
  const span = ranks ? "the run from `MPI_Init` to `MPI_Finalize`" : "the whole program";
  return card(
    `Efficiency of region ${region.name}`,
    html(
      "table",
      { class: "plain explained", "data-table": "efficiency" },
      html("tbody", {}, rows),
    ),
    note(
      `1 is perfect, and under 0.8 is low.${region.name === "Global" ? ` Global is ${span}.` : ""}`,
    ),
  );
}

/**
 * A state's later parts are paler.
 * @param {import("../data.js").Scope} scope
 */
function timeParts({ tables: { regions } }) {
  return threadStates()
    .flatMap(({ parts, colour, about }) =>
      parts.map((key, i) => ({
        key,
        about,
        colour: i ? `${colour}88` : colour,
        label: regions.columns.find((column) => column.key === key)?.heading,
        time: figureIn(regions.rows[0], key) ?? 0,
      })),
    )
    .filter(({ time }) => time > 0);
}

/** @param {import("../data.js").Scope} scope */
function timeCard(scope) {
  const { name, "time.total_s": total, threads, elapsed_s } = scope.tables.regions.rows[0];
  if (!total || !threads || elapsed_s == null) return null;
  const parts = timeParts(scope);
  const rows = parts.map(({ key, about, colour, label, time }) =>
    html(
      "tr",
      {},
      html(
        "th",
        { scope: "row", class: "wide" },
        swatch(colour),
        label,
        html("div", { class: "words" }, about),
      ),
      html("td", { class: "figure", "data-key": key }, duration(time)),
      html("td", { class: "figure" }, percent(time / total)),
    ),
  );
  return card(
    `Time of ${plural(threads, "thread")} in region ${name}`,
    html("div", { class: "split" }, meter(parts.map(({ time, colour }) => [time / total, colour]))),
    html("table", { class: "plain", "data-table": "time" }, html("tbody", {}, rows)),
    note(
      threads > 1 &&
        `The threads' times add up to ${duration(total)}, in ${duration(elapsed_s)} of elapsed time.`,
    ),
  );
}

/** @param {import("../data.js").Scope} scope */
export function efficiencyCards(scope) {
  const cards = [efficiencyCard(scope), timeCard(scope)];
  return cards.some(Boolean) && html("div", { class: "pair" }, cards);
}
