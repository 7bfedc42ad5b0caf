// The page of `eaves compare` for unrelated jobs.
import { ranking, rowsWhere } from "../data.js";
import { card, html } from "../dom.js";
import { amount, plural } from "../format.js";
import { chosen, link } from "../selection.js";
import { dataTable, tableCard } from "../table.js";
import { chosenView } from "../tabs.js";

/** @typedef {import("../rows.js").RankingTables} RankingTables */
/** @typedef {"program" | "user" | "account" | "cause"} Grouping */

/** @type {Grouping[]} */
const GROUPINGS = ["program", "user", "account", "cause"];
const HOUR_HEADINGS = { lost_core_hours: "Lost core-hours", lost_share: "Share lost" };

/** @param {string} name @param {import("../selection.js").Changes} changes */
function runsLink(name, changes) {
  return link(changes, name, { class: "name", title: name });
}

/**
 * Each name leads to its runs.
 * @param {string} label
 * @param {Grouping} by
 */
function groupsView(label, by) {
  const draw = (/** @type {RankingTables} */ tables) =>
    tableCard(`${label} by lost core-hours`, tables[`${by}s`], {
      id: "ranked",
      canSearch: true,
      headings: { ...HOUR_HEADINGS, ...(by !== "cause" && { cause_jobs: "In jobs" }) },
      absent: "",
      cells: {
        name: ({ name }) => runsLink(name, { view: "runs", [by]: name }),
        lost_core_hours: lostHours,
      },
    });
  return { label, draw };
}

/** @param {import("../rows.js").Hours} row */
function lostHours({ lost_core_hours }) {
  return lost_core_hours == null ? "n/a" : amount(lost_core_hours);
}

/** @param {RankingTables} tables */
function rankedRunsView({ runs }) {
  const filters = GROUPINGS.filter((by) => chosen(by));
  const chips = filters.map((by) =>
    link({ [by]: null }, [html("span", {}, `${by}: ${chosen(by)}`), "✕"], {
      class: "chip",
      "aria-label": `Show every ${by}`,
    }),
  );
  const cells = Object.fromEntries(
    GROUPINGS.map((by) => [
      by,
      (/** @type {import("../rows.js").RankedRun} */ row) => runsLink(row[by], { [by]: row[by] }),
    ]),
  );
  const table = dataTable(
    rowsWhere(runs, (row) => filters.every((by) => row[by] === chosen(by))),
    {
      id: "ranked_runs",
      canSearch: true,
      headings: { ...HOUR_HEADINGS, account: "Account", job_id: "Job", started: "Started" },
      cells: {
        ...cells,
        started: ({ started }) => html("span", { title: started }, started.slice(0, 10)),
        file: ({ file }) => html("code", {}, file),
      },
    },
    chips,
  );
  return card("Runs by lost core-hours", table);
}

/** @param {RankingTables} tables */
function leftOutView({ left_out }) {
  return tableCard("Files that could not be read", left_out, { id: "left_out", canSearch: true });
}

/** @returns {import("../pages.js").Page} */
export function rankingPage() {
  const { verdicts, warnings, left_out, total } = ranking();
  const views = {
    programs: groupsView("Programs", "program"),
    users: groupsView("Users", "user"),
    accounts: groupsView("Accounts", "account"),
    causes: groupsView("Causes", "cause"),
    runs: { label: "Runs", draw: rankedRunsView },
    left_out: {
      label: `Left out (${left_out.count})`,
      draw: leftOutView,
      lack: !left_out.count && "Every file could be read.",
    },
  };
  const view = chosenView("view", views, ranking());
  const headlines = verdicts.rows.map(({ text }, i) => html(i ? "p" : "h1", {}, text));
  const notices = warnings.rows.map(({ text }) => html("p", { class: "notice" }, text));
  return {
    title: plural(total.rows[0].jobs, "job"),
    tabs: view.labels,
    view: view.name,
    controls: null,
    contents: [view.notice, card(null, headlines), notices, view.contents],
  };
}
