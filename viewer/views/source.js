import { figureText } from "../cells.js";
import { distinct, figureIn } from "../data.js";
import { card, html, note } from "../dom.js";
import { amount, baseName, duration, percent } from "../format.js";
import { chosen, functionLink } from "../selection.js";
import { dataTable, foldNote } from "../table.js";

/** @typedef {import("../data.js").Scope} Scope */
/** @typedef {import("../rows.js").Loop} Loop */
/** @typedef {import("../rows.js").SourceLine} SourceLine */

const MOST_PASSAGES = 30;

/**
 * Runs of lines that follow each other, the hottest first.
 * @param {Scope} scope
 */
export function passagesOf(scope) {
  /** @type {SourceLine[][]} */
  const passages = [];
  scope.tables.source.rows.forEach((row, i, rows) => {
    if (i && rows[i - 1].file === row.file && rows[i - 1].line + 1 === row.line)
      passages[passages.length - 1].push(row);
    else passages.push([row]);
  });
  return passages;
}

/** @param {Loop} loop */
function loopFacts({ total_s = 0, mean_trips, flops, vector_share }) {
  const trips = mean_trips != null && `${amount(mean_trips)} trips`;
  const vectors = flops && (vector_share ? `${percent(vector_share)} in vectors` : "scalar");
  return [`loop ${duration(total_s)}`, trips, vectors].filter(Boolean).join(", ");
}

/**
 * A bracket for each loop that the line is in.
 * @param {Loop[]} loops
 * @param {number} line
 */
function loopBrackets(loops, line) {
  return loops
    .filter(({ line: first = 0, end_line: last = 0 }) => first <= line && line <= last)
    .map((loop) =>
      html("span", {
        class: `bracket ${loop.line === line ? "first" : ""} ${loop.end_line === line ? "last" : ""}`,
        style: `left:${2 + 5 * Math.min(loop.depth, 4)}px`,
        title: `Lines ${loop.line} to ${loop.end_line}: ${loopFacts(loop)}`,
      }),
    );
}

/** @param {Scope} scope @param {SourceLine[]} lines @param {number} [markedLine] */
export function passageTable(scope, lines, markedLine) {
  const table = scope.tables.source;
  const columns = table.columns.filter(({ key, heading }) => heading && key !== "line");
  const hottest = table.rows.reduce((most, row) => Math.max(most, row.self_s ?? 0), 1e-12);
  const loops = scope.tables.loops.rows.filter(
    (loop) => loop.file === lines[0].file && loop.total_s != null,
  );
  const rows = lines.map((row) => {
    const figures = columns.map((column) => {
      const style = column.key === "self_s" && `--share:${(100 * (row.self_s ?? 0)) / hottest}%`;
      return html(
        "td",
        { class: style ? "figure share" : "figure", style, "data-key": column.key },
        figureIn(row, column.key) ? figureText(column, row) : "",
      );
    });
    const starting = loops.filter((loop) => loop.line === row.line);
    return html(
      "tr",
      { class: row.line === markedLine && "picked target" },
      figures,
      html("td", { class: "figure number", "data-key": "line" }, `${row.line}`),
      html("td", { class: "loops" }, loopBrackets(loops, row.line)),
      html(
        "td",
        { class: "code" },
        html("code", {}, row.text),
        starting.map((loop) => html("span", { class: "aside" }, loopFacts(loop))),
      ),
    );
  });
  const head = html(
    "tr",
    {},
    columns.map(({ heading }) => html("th", { class: "figure", scope: "col" }, heading)),
    html("th", { class: "figure", scope: "col" }, "Line"),
    html("td", { colspan: 2 }),
  );
  return html(
    "div",
    { class: "scroller" },
    html(
      "table",
      { class: "source", "data-table": "source" },
      html("thead", {}, head),
      html("tbody", {}, rows),
    ),
  );
}

/** @typedef {import("../rows.js").Instruction} Instruction */

/**
 * Closed, under the passage that has one of its lines.
 * @param {Scope} scope
 * @param {Instruction[]} rows
 */
function loopAssembly(scope, rows) {
  const table = { ...scope.tables.assembly, rows, count: rows.length };
  const cells = { text: (/** @type {Instruction} */ row) => html("code", {}, row.text) };
  return html(
    "details",
    { class: "assembly" },
    html("summary", {}, `Machine code of ${rows[0].loop}`),
    dataTable(table, { id: `assembly-${rows[0].part}`, absent: "", cells }),
  );
}

/** @param {Scope} scope */
export function sourceView(scope) {
  const table = scope.tables.source;
  const isTarget = (/** @type {SourceLine} */ row) =>
    row.file === chosen("file") && `${row.line}` === chosen("line");
  const rankOf = (/** @type {SourceLine[]} */ lines) =>
    lines.some(isTarget) ? 0 : lines.some((row) => row.function === chosen("function")) ? 1 : 2;
  const passages = passagesOf(scope).sort((a, b) => rankOf(a) - rankOf(b));
  const instructions = scope.tables.assembly.rows;
  const loops = new Set(
    distinct(instructions, "part").map((part) => instructions.filter((row) => row.part === part)),
  );
  const takeLoopsOf = (/** @type {SourceLine[]} */ lines) =>
    [...loops].filter(
      (rows) =>
        rows.some(({ file, line }) =>
          lines.some((row) => row.file === file && row.line === line),
        ) && loops.delete(rows),
    );
  const cards = passages.slice(0, MOST_PASSAGES).map((lines) => {
    const names = [...new Set(lines.flatMap((row) => row.function ?? []))];
    const title = html(
      "span",
      { class: "passage" },
      html("span", { title: lines[0].file }, baseName(lines[0].file)),
      names.map((name) => functionLink(name)),
    );
    const section = card(
      title,
      passageTable(scope, lines, lines.find(isTarget)?.line),
      takeLoopsOf(lines).map((rows) => loopAssembly(scope, rows)),
    );
    section.classList.toggle("picked", names.includes(chosen("function")));
    return section;
  });
  const rest = passages.length - cards.length;
  return [
    cards,
    loops.size > 0 &&
      card(
        "Hot loops without source",
        [...loops].map((rows) => loopAssembly(scope, rows)),
      ),
    note(
      `${table.legend} Brackets are loops.${rest ? ` ${rest} cooler ones show when their function is picked.` : ""}`,
    ),
    foldNote(table),
  ];
}
