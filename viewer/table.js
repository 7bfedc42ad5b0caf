// Any table of the analysis: sortable, searchable, and drawn a page at a time.
import { cellContents } from "./cells.js";
import { figureIn, isText, textIn } from "./data.js";
import { card, html, note, replaceContents } from "./dom.js";
import { chosen, fragmentWith, link } from "./selection.js";
import { branchesOf, visibleBranches, withAncestors } from "./tree.js";

/** @typedef {import("./rows.js").Cells} Cells */
/** @typedef {import("./rows.js").Column} Column */
/** @template {Cells} Row @typedef {import("./rows.js").Table<Row>} Table */
/** @typedef {import("./tree.js").Branch} Branch */
/**
 * @template {Cells} Row
 * @typedef {object} TableOptions
 * @property {string} id Names its settings in the fragment.
 * @property {import("./data.js").Scope} [scope] For links to the source.
 * @property {{[Key in keyof Row]?: string}} [headings] Adds or renames columns.
 * @property {(keyof Row)[]} [only] Hides the columns that are neither here nor in `headings`.
 * @property {{[Key in keyof Row]?: (row: Row) => import("./dom.js").Child}} [cells]
 * @property {(row: Row) => string | undefined} [functionOf]
 * @property {(row: Row) => boolean} [isPicked] Instead of by its function.
 * @property {(row: Row) => boolean} [startsOpen] Makes it a tree.
 * @property {number} [top] Only so many rows, with no controls.
 * @property {boolean} [canSearch]
 * @property {string} [absent] For a missing figure.
 */

const PAGE_OF_ROWS = 60;
const DEEPEST_INDENT = 24;

/** @template {Cells} Row @param {Table<Row>} table @param {TableOptions<Row>} options */
function shownColumns(table, { headings, only }) {
  return table.columns
    .map((column) => {
      const own = !only || only.includes(column.key) ? column.heading : null;
      return { ...column, heading: headings?.[column.key] ?? own };
    })
    .filter(
      ({ key, heading, type }) =>
        heading !== null &&
        table.rows.some((row) => (type === "whole" ? row[key] === 0 : row[key] != null)),
    );
}

/** @param {string} id @returns {((a: Cells, b: Cells) => number) | null} */
function rowOrder(id) {
  const sort = chosen(`sort.${id}`);
  const [key, sign] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
  if (!key) return null;
  return ({ [key]: a }, { [key]: b }) =>
    a == null || b == null
      ? Number(a == null) - Number(b == null)
      : sign * (a < b ? -1 : a > b ? 1 : 0);
}

/** @param {Column} column @param {{id: string, top?: number}} options */
function headingCell(column, { id, top }) {
  const sort = chosen(`sort.${id}`);
  const direction =
    sort === column.key ? "ascending" : sort === `-${column.key}` ? "descending" : null;
  const goesDown = direction ? direction === "ascending" : !isText(column);
  const label = column.heading?.replace("+-", "±") || (column.type.startsWith("share") ? "%" : "");
  const changes = { [`sort.${id}`]: (goesDown ? "-" : "") + column.key };
  const attributes = {
    scope: "col",
    class: isText(column) ? null : "figure",
    "aria-sort": direction,
    title: column.source,
    "data-key": column.key,
  };
  return html(
    "th",
    attributes,
    top || !label ? label : link(changes, label, { "data-focus": `sort ${id} ${column.key}` }),
  );
}

/** @template {Cells} Row @param {TableOptions<Row>} options */
function pickedTest({ isPicked, functionOf }) {
  const name = chosen("function");
  return isPicked ?? ((/** @type {Row} */ row) => functionOf?.(row) === name);
}

/**
 * @template {Cells} Row
 * @param {Row} row
 * @param {Column[]} columns
 * @param {TableOptions<Row>} options
 * @param {Node | null} lead
 */
function tableRow(row, columns, options, lead) {
  const cells = columns.map((column) => {
    const contents = cellContents(column, row, options);
    const isName = column.type === "name";
    const share = column.type === "share" ? figureIn(row, column.key) : undefined;
    const isShare = share != null;
    const attributes = {
      class: isName ? "names" : isShare ? "figure share" : isText(column) ? null : "figure",
      style: isShare && `--share:${100 * share}%`,
      "data-key": column.key,
    };
    return html("td", attributes, isName ? html("div", {}, lead, contents) : contents);
  });
  return html("tr", { class: pickedTest(options)(row) && "picked" }, cells);
}

/** @param {Column[]} columns @param {string} query */
function searchTest(columns, query) {
  const keys = columns.filter(isText).map((column) => column.key);
  const wanted = query.toLowerCase();
  return (/** @type {Cells} */ row) =>
    keys.some((key) => textIn(row, key)?.toLowerCase().includes(wanted));
}

/**
 * @template {Cells} Row
 * @typedef {{table: Table<Row>, columns: Column[], options: TableOptions<Row>, query: string,
 *   limit: number, redraw: () => void}} Listing
 */

/**
 * Returns one more than the limit if there are more.
 * @template {Cells} Row
 * @param {Listing<Row>} listing
 */
function flatRows({ table, columns, options, query, limit }) {
  const order = rowOrder(options.id);
  const rows = query ? table.rows.filter(searchTest(columns, query)) : [...table.rows];
  if (order && !options.top) rows.sort(order);
  const late = rows.findIndex(pickedTest(options));
  if (late >= limit && !options.top) rows.unshift(...rows.splice(late, 1));
  return rows.slice(0, limit + 1).map((row) => tableRow(row, columns, options, null));
}

/** @param {Branch} branch @param {Cells} row @param {boolean} isOpen @param {() => void} redraw */
function twisty(branch, row, isOpen, redraw) {
  const style = `margin-left:${Math.min(branch.depth, DEEPEST_INDENT) * 0.75}em`;
  if (!branch.children.length) return html("span", { class: "twisty", style });
  const click = () => {
    branch.isOpen = !isOpen;
    redraw();
    /** @type {HTMLElement | null} */ (
      document.querySelector(`[data-branch="${branch.index}"]`)
    )?.focus();
  };
  const attributes = {
    class: "twisty",
    style,
    click,
    "aria-expanded": String(isOpen),
    "data-branch": branch.index,
  };
  return html("button", {
    ...attributes,
    type: "button",
    "aria-label": `Rows beneath ${row.name}`,
  });
}

/** @template {Cells} Row @param {Listing<Row>} listing */
function treeRows({ table: { rows }, columns, options, query, limit, redraw }) {
  const branches = branchesOf(rows);
  const order = rowOrder(options.id);
  const isWanted = query ? searchTest(columns, query) : pickedTest(options);
  const wanted = withAncestors(branches, ({ index }) => isWanted(rows[index]));
  const isOpen = (/** @type {Branch} */ branch) =>
    branch.isOpen ??
    (branch.children.some((child) => wanted.has(child)) ||
      (!query && !!options.startsOpen?.(rows[branch.index])));
  const arrange = (/** @type {Branch[]} */ siblings) => {
    const matches = query && siblings.some((branch) => wanted.has(branch) || !branch.parent);
    const kept = siblings.filter((branch) => !matches || wanted.has(branch));
    return order ? kept.sort((a, b) => order(rows[a.index], rows[b.index])) : kept;
  };
  const roots = branches.filter((branch) => !branch.parent);
  return visibleBranches(roots, isOpen, arrange, limit + 1).map((branch) =>
    tableRow(
      rows[branch.index],
      columns,
      options,
      twisty(branch, rows[branch.index], isOpen(branch), redraw),
    ),
  );
}

/** @param {{query: string, redraw: () => void}} listing */
function searchBox(listing) {
  const input = (/** @type {any} */ event) => {
    listing.query = event.target.value;
    history.replaceState(null, "", fragmentWith({ search: listing.query || null }));
    listing.redraw();
  };
  return html("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    value: listing.query,
    input,
  });
}

/** @param {Table<Cells>} table */
export function foldNote(table) {
  const text = `This page keeps ${table.rows.length} of ${table.count} rows. \`eaves report\` has all.`;
  return note(table.rows.length < table.count && text);
}

/**
 * @template {Cells} Row
 * @param {Table<Row>} table
 * @param {TableOptions<Row>} options
 * @param {import("./dom.js").Child[]} controls Go beside the search box.
 */
export function dataTable(table, options, ...controls) {
  const bar = html("div", { class: "toolbar" }, controls);
  const columns = shownColumns({ ...table, rows: table.rows.slice(0, options.top) }, options);
  const body = html("tbody");
  const more = html("button", { type: "button", class: "more" }, "Show more");
  const redraw = () => {
    const rows = (options.startsOpen ? treeRows : flatRows)(listing);
    const none = html("tr", {}, html("td", { colspan: columns.length }, "Nothing matches."));
    replaceContents(body, rows.length ? rows.slice(0, listing.limit) : none);
    more.hidden = !!options.top || rows.length <= listing.limit;
  };
  const query = options.canSearch ? chosen("search") : "";
  /** @type {Listing<Row>} */
  const listing = { table, columns, options, query, limit: options.top ?? PAGE_OF_ROWS, redraw };
  more.addEventListener("click", () => {
    listing.limit += Math.min(listing.limit, 4 * PAGE_OF_ROWS);
    redraw();
  });
  redraw();
  if (options.canSearch) bar.append(searchBox(listing));
  const head = html(
    "thead",
    {},
    html(
      "tr",
      {},
      columns.map((column) => headingCell(column, options)),
    ),
  );
  const frame = html(
    "div",
    { class: "scroller" },
    html("table", { "data-table": options.id }, head, body),
  );
  return [
    bar,
    frame,
    more,
    !options.top && [note(table.legend.replace("+-", "±")), foldNote(table)],
  ];
}

/**
 * An empty table has no card.
 * @template {Cells} Row
 * @param {import("./dom.js").Child} title
 * @param {Table<Row>} table
 * @param {TableOptions<Row>} options
 * @param {import("./dom.js").Child[]} controls
 */
export function tableCard(title, table, options, ...controls) {
  return table.rows.length > 0 && card(title, dataTable(table, options, controls));
}
