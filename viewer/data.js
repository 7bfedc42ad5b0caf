// Reads the JSON that src/report/html/ writes. All text in it goes by its place in one list.

/** @typedef {Record<string, any>} Row */
/** @typedef {{key: string, heading: string | null, type: string, source: string | null}} Column */
/**
 * `count` includes the rows that the page had no room for.
 * @typedef {{count: number, legend: string, whenEmpty: string, columns: Column[], rows: Row[]}} Table
 */
/**
 * Its arrays have a figure for each lane of the scope, and then their mean. `inclusive` is null if
 * it is not known, and absent if it equals `exclusive`.
 * @typedef {{name: number, exclusive: number[], inclusive?: number[] | null}} Series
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
 * @typedef {{tables: Record<string, any>, charts: Chart[], firstLane: number, laneCount: number,
 *            metrics: Metric[], threadsInState: number[][]}} Scope
 */
/**
 * A lane has, for each state, its percent of each step.
 * @typedef {{name: number, rank: number | null, states: (number[] | null)[]}} Lane
 * @typedef {{path: number, view: number | null, tags: number | null, withoutRoofs: number,
 *            scopes: (number | null)[][], states: number[], lanes: Lane[], folds: number[],
 *            dormant: number}} Profile
 */

/** @type {Map<string, any>} */
const parsedParts = new Map();

/**
 * Null if the page has no such part.
 * @param {string} id
 */
export function partOfPage(id) {
  if (!parsedParts.has(id))
    parsedParts.set(id, JSON.parse(document.getElementById(id)?.textContent ?? "null"));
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

/** @param {Column} column */
export function isText(column) {
  return ["text", "name", "path"].includes(column.type);
}

/** @param {any} packed @returns {Table} */
function unpacked(packed) {
  // Rows that have all their keys from the start are filled and sorted much faster.
  const blank = Object.fromEntries(
    packed.columns.map((/** @type {number[]} */ [key]) => [textAt(key), null]),
  );
  /** @type {Row[]} */
  const rows = (packed.columns[0]?.[4] ?? []).map(() => ({ ...blank }));
  const columns = packed.columns.map(
    (/** @type {any[]} */ [key, heading, type, source, values]) => {
      const column = {
        key: textAt(key),
        heading: heading === null ? null : textAt(heading),
        type: textAt(type),
        source: textAt(source) || null,
      };
      const holdsText = isText(column);
      rows.forEach((row, i) => {
        row[column.key] = holdsText && values[i] !== null ? textAt(values[i]) : values[i];
      });
      return column;
    },
  );
  return {
    count: packed.count,
    legend: textAt(packed.legend),
    whenEmpty: textAt(packed.whenEmpty),
    columns,
    rows,
  };
}

/** @param {Record<string, any>} tables @param {string} name @returns {Table} */
export function tableIn(tables, name) {
  if (!tables[name].rows) tables[name] = unpacked(tables[name]);
  return tables[name];
}

/** @param {Scope} scope @param {string} name */
export function rowsIn(scope, name) {
  return tableIn(scope.tables, name).rows;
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

/** @param {Table} table @param {(row: Row) => boolean} test @returns {Table} */
export function rowsWhere(table, test) {
  const rows = table.rows.filter(test);
  return { ...table, rows, count: rows.length + table.count - table.rows.length };
}

/** @param {Row[]} rows @param {string} key @returns {string[]} */
export function distinct(rows, key) {
  return [...new Set(rows.map((row) => row[key]))];
}
