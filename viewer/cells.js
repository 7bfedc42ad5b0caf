// One cell of a table.
import { figureIn, isText, textIn } from "./data.js";
import { html } from "./dom.js";
import { baseName, FORMATS } from "./format.js";
import { functionLink, link } from "./selection.js";

/** @typedef {import("./rows.js").Cells} Cells */
/** @typedef {import("./rows.js").Column} Column */
/** @typedef {import("./data.js").Scope} Scope */

/** @param {Scope | undefined} scope @param {string} file @param {number} [line] */
function hasSource(scope, file, line) {
  return !!scope && scope.tables.source.rows.some((row) => row.line === line && row.file === file);
}

/**
 * "file.c:12", which leads to that line if the page has it.
 * @param {Scope | undefined} scope
 * @param {import("./rows.js").Place} place
 */
export function placeOf(scope, { file, line }) {
  if (!file) return "";
  const label = baseName(file) + (line == null ? "" : `:${line}`);
  return hasSource(scope, file, line)
    ? link({ view: "source", file, line }, label, { title: file })
    : html("span", { title: file }, label);
}

/** @param {Column} column @param {Cells} row @param {string} absent */
export function figureText(column, row, absent = "n/a") {
  const value = figureIn(row, column.key);
  if (value == null) return column.type === "whole" ? "" : column.type === "id" ? "–" : absent;
  return FORMATS[column.type](value);
}

/**
 * @template {Cells} Row
 * @param {Column} column
 * @param {Row} row
 * @param {import("./table.js").TableOptions<Row>} options
 * @returns {import("./dom.js").Child}
 */
export function cellContents(column, row, options) {
  const value = textIn(row, column.key);
  const own = options.cells?.[column.key];
  if (own) return own(row);
  if (!isText(column)) return figureText(column, row, options.absent);
  if (column.key === "file" && column.type === "path") return placeOf(options.scope, row);
  if (column.type === "path") return value && html("span", { title: value }, baseName(value));
  if (column.type !== "name" || !value) return value;
  const name = options.functionOf?.(row);
  return name ? functionLink(name, value) : html("span", { class: "name", title: value }, value);
}
