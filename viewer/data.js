// Reads the JSON that src/outside/report/html/ writes. All text in it goes by its place in one list.

/** @typedef {import("./rows.js").Cells} Cells */
/** @typedef {import("./rows.js").Column} Column */
/** @template {Cells} Row @typedef {import("./rows.js").Table<Row>} Table */
/**
 * A table as the page holds it: by column, and only those columns that have a value.
 * @typedef {[key: number, heading: number | null, type: number, source: number | null,
 *            values: (number | null)[]]} PackedColumn
 * @typedef {{count: number, legend: number | null, whenEmpty: number | null,
 *            columns: PackedColumn[]}} PackedTable
 */
/**
 * Its arrays have a figure for each lane of the scope, and then their mean. `inclusive` is null if
 * it is not known, and absent if it equals `exclusive`. `state` is a place in threadStates().
 * @typedef {{name: number, state?: number, exclusive: number[], inclusive?: number[] | null}} Series
 * @typedef {{name: number, source: number, isTime: number, folded: number,
 *            total: number[], series: Series[]}} Metric
 */
/**
 * Places are powers of ten. A dot is a row of the roofline table, and its x and y.
 * @typedef {{name: number, isMemory: number, perSecond: number, x: number[], y: number[]}} Roof
 * @typedef {{title: number, unit: number, x: number[], y: number[], roofs: Roof[], dots: number[][]}} Chart
 */
/**
 * The figures for one selection of a region and ranks.
 * @typedef {{tables: import("./rows.js").ProfileTables, charts: Chart[], firstLane: number,
 *            laneCount: number, metrics: Metric[], threadsInState: number[][]}} Scope
 */
/**
 * A lane has, for each of threadStates(), its percent of each step.
 * @typedef {{name: number, rank: number | null, states: (number[] | null)[]}} Lane
 * @typedef {{key: number, label: number, colour: number, about: number, columns: number}} PackedState
 * @typedef {{path: number, view: number | null, tags: number | null, withoutRoofs: number,
 *            scopes: (number | null)[][], lanes: Lane[], folds: number[],
 *            dormant: number, states: PackedState[]}} Profile
 */

const parsedParts = new Map();

/**
 * Null if the page has no such part. The functions that call this give each part its type.
 * @param {string} id
 * @param {(part: {tables: Record<string, PackedTable>} & Record<string, PackedTable>) => object} [prepare]
 */
function partOfPage(id, prepare) {
  if (!parsedParts.has(id)) {
    const part = JSON.parse(document.getElementById(id)?.textContent ?? "null");
    parsedParts.set(id, part && prepare ? prepare(part) : part);
  }
  return parsedParts.get(id);
}

/** @param {number | null} place @returns {string} */
export function textAt(place) {
  return place === null ? "" : partOfPage("texts").texts[place];
}

/** @returns {Profile} */
export function profile() {
  return partOfPage("profile");
}

/** What a thread can be doing. `parts` are the columns of the regions table that hold its time. */
export function threadStates() {
  return profile().states.map(({ key, label, colour, about, columns }) => ({
    key: textAt(key),
    label: textAt(label),
    colour: textAt(colour),
    about: textAt(about),
    parts: textAt(columns).split(" ").filter(Boolean),
  }));
}

/** @param {number} place @returns {Scope} */
export function scopeAt(place) {
  return partOfPage(`scope-${place}`, (scope) => ({ ...scope, tables: unpackedAll(scope.tables) }));
}

/** @returns {import("./rows.js").ComparisonTables} */
export function comparison() {
  return partOfPage("comparison", unpackedAll);
}

/** @returns {import("./rows.js").RankingTables} */
export function ranking() {
  return partOfPage("ranking", unpackedAll);
}

/** @returns {import("./rows.js").CallTables} */
export function keptCalls() {
  return partOfPage("calls", unpackedAll);
}

/** @param {Column} column */
export function isText(column) {
  return ["text", "name", "path"].includes(column.type);
}

/** @param {PackedColumn[]} packed @param {Column[]} columns */
function unpackedRows(packed, columns) {
  // Rows that have all their keys from the start are filled and sorted much faster.
  const blank = Object.fromEntries(columns.map(({ key }) => [key, undefined]));
  /** @type {Cells[]} */
  const rows = (packed[0]?.[4] ?? []).map(() => ({ ...blank }));
  columns.forEach((column, place) => {
    const holdsText = isText(column);
    packed[place][4].forEach((value, i) => {
      if (value !== null) rows[i][column.key] = holdsText ? textAt(value) : value;
    });
  });
  return rows;
}

/**
 * Its rows are made when they are first read, because a view reads few of the tables.
 * @param {PackedTable} packed
 * @returns {Table<Cells>}
 */
function unpacked(packed) {
  const columns = packed.columns.map(([key, heading, type, source]) => ({
    key: textAt(key),
    heading: heading === null ? null : textAt(heading),
    type: textAt(type),
    source: textAt(source) || null,
  }));
  /** @type {Cells[] | undefined} */
  let rows;
  return {
    count: packed.count,
    legend: textAt(packed.legend),
    whenEmpty: textAt(packed.whenEmpty),
    columns,
    get rows() {
      rows ??= unpackedRows(packed.columns, columns);
      return rows;
    },
  };
}

/** @param {Record<string, PackedTable>} tables */
function unpackedAll(tables) {
  return Object.fromEntries(Object.entries(tables).map(([name, table]) => [name, unpacked(table)]));
}

/** The selections that the page holds; "" is all. The first is the one that was asked for. */
export function scopeNames() {
  return profile().scopes.map(([region, first, last]) => ({
    region: textAt(region),
    ranks: first === null ? "" : first === last ? `${first}` : `${first}-${last}`,
    first,
    last,
  }));
}

/**
 * @template {Cells} Row
 * @param {Table<Row>} table
 * @param {(row: Row) => boolean} test
 * @returns {Table<Row>}
 */
export function rowsWhere(table, test) {
  const rows = table.rows.filter(test);
  return { ...table, rows, count: rows.length + table.count - table.rows.length };
}

/** @param {Cells} row @param {string} key */
export function figureIn(row, key) {
  const value = row[key];
  return typeof value === "number" ? value : undefined;
}

/** @param {Cells} row @param {string} key */
export function textIn(row, key) {
  const value = row[key];
  return typeof value === "string" ? value : undefined;
}

/**
 * @template Row
 * @template {keyof Row} Key
 * @param {Row[]} rows
 * @param {Key} key
 */
export function distinct(rows, key) {
  return [...new Set(rows.map((row) => row[key]))];
}
