import { card, html, note, nothing, prose } from "../dom.js";
import { baseName, FORMATS } from "../format.js";
import { chosen, chosenNumber, link } from "../selection.js";
import { tableCard } from "../table.js";
import { passagesOf, passageTable } from "./source.js";

/** @typedef {import("../data.js").Scope} Scope */
/** @typedef {import("../rows.js").Advice} Advice */

const LINES_AROUND_LOOP = 2;
const MOST_LOOP_LINES = 40;

/**
 * The picked verdict, else the picked function's first, else the one that gains the most.
 * @param {Advice[]} rows
 */
function pickedVerdict(rows) {
  const picked = rows[chosenNumber("verdict", -1, rows.length - 1, -1)];
  if (picked && picked.function === chosen("function")) return picked;
  return rows.find((row) => row.function === chosen("function")) ?? rows[0];
}

/** @param {Advice} row */
function gainSentence({ speedup, speedup_low, speedup_high, gain }) {
  if (speedup == null || speedup_low == null || speedup_high == null) return "";
  const range = [speedup_low, speedup_high].map(FORMATS.factor).join(" to ");
  return `By the model, the loop would run ${FORMATS.factor(speedup)} as fast (${range})${gain ? `, and save ${gain} of the run` : ""}.`;
}

/** @param {Advice} row */
function verdictDetails(row) {
  const compiler = row.remark && [
    row.remark,
    row.remark_text && [" Its words: ", html("code", {}, row.remark_text)],
  ];
  const facts = [
    ["Why", prose(row.evidence)],
    ["Compiler", compiler],
    ["Do", row.action && prose(row.action)],
    ["Gain", gainSentence(row)],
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

/** @param {Scope} scope @param {Advice} row */
function verdictSource(scope, row) {
  const { file, line: first = 0, end_line: last = first } = row;
  const lines = passagesOf(scope)
    .flat()
    .filter((each) => each.file === file)
    .filter(({ line }) => line >= first - LINES_AROUND_LOOP && line <= last + LINES_AROUND_LOOP)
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

/**
 * @param {Scope} scope
 * @param {Advice} row
 * @param {"dependences" | "accesses" | "offload"} name
 * @param {string} title
 */
function evidenceCard(scope, row, name, title) {
  const table = scope.tables[name];
  const rows = table.rows.filter((each) => each.name === row.loop);
  const columns = table.columns.filter(({ key }) => key !== "name");
  return tableCard(title, { ...table, rows, columns, count: rows.length }, { id: name });
}

/** @param {Scope} scope */
function verdictCards(scope) {
  const table = scope.tables.advice;
  const picked = pickedVerdict(table.rows);
  const name = (/** @type {Advice} */ row) =>
    link({ verdict: `${table.rows.indexOf(row)}`, function: row.function }, row.name, {
      class: "name",
      title: row.loop,
    });
  const isPicked = (/** @type {Advice} */ row) => row === picked;
  const legend = `A trip is one iteration of a loop, and a visit one pass through all of them. ${table.legend}`;
  const verdicts = tableCard(
    "Verdicts",
    { ...table, legend },
    {
      id: "advice",
      canSearch: true,
      cells: { name },
      isPicked,
    },
  );
  const evidence = [
    evidenceCard(scope, picked, "dependences", "Its dependences"),
    evidenceCard(scope, picked, "accesses", "Its accesses"),
    evidenceCard(scope, picked, "offload", "On a device"),
  ];
  return [
    card(
      picked.loop,
      html("div", { class: "advised" }, verdictDetails(picked), verdictSource(scope, picked)),
    ),
    chosen("verdict") ? [evidence, verdicts] : [verdicts, evidence],
  ];
}

/** @param {Scope} scope */
export function adviceView(scope) {
  const { advice, build, cache, offload_plan } = scope.tables;
  return [
    build.rows.map(({ text }) => html("p", { class: "notice" }, prose(text))),
    advice.count ? verdictCards(scope) : note(advice.whenEmpty),
    tableCard("Offload plan", offload_plan, { id: "offload_plan" }),
    tableCard("Simulated caches", cache, { id: "cache", canSearch: true }),
  ];
}
