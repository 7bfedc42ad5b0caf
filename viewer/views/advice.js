import { figureText } from "../cells.js";
import { rowsIn, tableIn } from "../data.js";
import { card, html, note, nothing, prose } from "../dom.js";
import { baseName } from "../format.js";
import { chosen, chosenNumber, link } from "../selection.js";
import { dataTable } from "../table.js";
import { passagesOf, passageTable } from "./source.js";

/** @typedef {import("../data.js").Scope} Scope */
/** @typedef {import("../data.js").Row} Row */

const LINES_AROUND_LOOP = 2;
const MOST_LOOP_LINES = 40;

/**
 * The picked verdict, else the picked function's first, else the one that gains the most.
 * @param {Row[]} rows
 */
function pickedVerdict(rows) {
  const picked = rows[chosenNumber("verdict", -1, rows.length - 1, -1)];
  if (picked && picked.function === chosen("function")) return picked;
  return rows.find((row) => row.function === chosen("function")) ?? rows[0];
}

/** @param {Scope} scope @param {Row} row */
function verdictDetails(scope, row) {
  const { columns } = tableIn(scope.tables, "advice");
  const factor = (/** @type {string} */ key) =>
    columns.filter((column) => column.key === key).map((column) => figureText(column, row));
  const gain =
    row.speedup_high != null &&
    `The loop ${factor("speedup_low")} to ${factor("speedup_high")} as fast, which saves ${row.gain} of the run (modelled).`;
  const compiler = row.remark && [
    row.remark,
    row.remark_text && [" Its words: ", html("code", {}, row.remark_text)],
  ];
  const facts = [
    ["Why", prose(row.evidence)],
    ["Compiler", compiler],
    ["Do", row.action && prose(row.action)],
    ["Gain", gain],
  ].filter(([, text]) => text);
  return html(
    "div",
    { class: "verdict" },
    html("h3", {}, row.label),
    html(
      "dl",
      {},
      facts.map(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]),
    ),
  );
}

/** @param {Scope} scope @param {Row} row */
function verdictSource(scope, row) {
  const isNear = (/** @type {Row} */ line) =>
    line.file === row.file &&
    line.line >= row.line - LINES_AROUND_LOOP &&
    line.line <= (row.end_line ?? row.line) + LINES_AROUND_LOOP;
  const lines = passagesOf(scope)
    .flat()
    .filter(isNear)
    .sort((a, b) => a.line - b.line);
  if (!lines.length)
    return nothing(
      row.file
        ? `The result does not have the text of ${baseName(row.file)}. Keep the source in place for \`eaves advise\`.`
        : "The loop has no lines. Build with `-g`, and repeat `eaves advise`.",
    );
  return html(
    "div",
    {},
    passageTable(scope, lines.slice(0, MOST_LOOP_LINES), row.line),
    note(lines.length > MOST_LOOP_LINES && "The Source view has the rest of its hot lines."),
  );
}

/** @param {Scope} scope @param {Row} row @param {string} name @param {string} title */
function evidenceCard(scope, row, name, title) {
  const table = tableIn(scope.tables, name);
  const rows = table.rows.filter((each) => each.name === row.loop);
  const columns = table.columns.filter(({ key }) => key !== "name");
  return (
    rows.length > 0 &&
    card(title, dataTable({ ...table, rows, columns, count: rows.length }, { id: name }))
  );
}

/** @param {Scope} scope */
function cacheCard(scope) {
  const table = tableIn(scope.tables, "cache");
  return (
    table.rows.length > 0 &&
    card("Simulated caches", dataTable(table, { id: "cache", canSearch: true }))
  );
}

/** @param {Scope} scope */
export function adviceView(scope) {
  const table = tableIn(scope.tables, "advice");
  if (!table.rows.length) return [card("Advice", nothing(table.whenEmpty)), cacheCard(scope)];
  const picked = pickedVerdict(table.rows);
  const name = (/** @type {Row} */ row) =>
    link({ verdict: `${table.rows.indexOf(row)}`, function: row.function }, row.name, {
      class: "name",
      title: row.loop,
    });
  const isPicked = (/** @type {Row} */ row) => row === picked;
  const verdicts = card(
    "Verdicts",
    dataTable(table, { id: "advice", canSearch: true, cells: { name }, isPicked }),
  );
  const evidence = [
    evidenceCard(scope, picked, "dependences", "Its dependences"),
    evidenceCard(scope, picked, "accesses", "Its accesses"),
    evidenceCard(scope, picked, "offload", "On a device"),
  ];
  return [
    rowsIn(scope, "build").map(({ text }) => html("p", { class: "notice" }, prose(text))),
    card(
      picked.loop,
      html(
        "div",
        { class: "advised" },
        verdictDetails(scope, picked),
        verdictSource(scope, picked),
      ),
    ),
    chosen("verdict") ? [evidence, verdicts] : [verdicts, evidence],
    cacheCard(scope),
  ];
}
