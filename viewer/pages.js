// The two kinds of page: their views, and the selection that these share.
import { changesView, comparedNames, historyView, runsView, scalingView } from "./compare/views.js";
import { comparison, profile, scopeAt, scopeNames, textAt } from "./data.js";
import { card, html, prose } from "./dom.js";
import { baseName } from "./format.js";
import { chosen, chosenAmong, menu } from "./selection.js";
import { adviceView } from "./views/advice.js";
import { callsView } from "./views/calls.js";
import { countersView } from "./views/counters.js";
import { gpusView } from "./views/gpus.js";
import { hotspotsView } from "./views/hotspots.js";
import { ranksView } from "./views/ranks.js";
import { regionsView } from "./views/regions.js";
import { rooflineView } from "./views/roofline.js";
import { sourceView } from "./views/source.js";
import { summaryView } from "./views/summary.js";
import { timelineView } from "./views/timeline.js";

/** @typedef {import("./dom.js").Child} Child */
/**
 * @typedef {{title: string, tabs: [key: string, label: string][], view: string, controls: Child,
 *   contents: Child}} Page
 */

/** @type {Record<string, [label: string, draw: (scope: import("./data.js").Scope) => Child]>} */
const PROFILE_VIEWS = {
  summary: ["Summary", summaryView],
  hotspots: ["Hotspots", hotspotsView],
  timeline: ["Timeline", timelineView],
  ranks: ["Ranks", ranksView],
  calls: ["MPI & OpenMP", callsView],
  gpus: ["GPUs", gpusView],
  regions: ["Regions", regionsView],
  counters: ["Counters", countersView],
  roofline: ["Roofline", rooflineView],
  advice: ["Advice", adviceView],
  source: ["Source", sourceView],
};

// Where the views of `eaves report` are, if they go by another name here.
/** @type {Record<string, string[]>} */
const VIEW_HOMES = {
  hotspots: [
    "functions",
    "modules",
    "lines",
    "top-down",
    "bottom-up",
    "utilisation",
    "loops",
    "loop-parts",
    "counts",
  ],
  timeline: ["threads"],
  calls: ["mpi", "openmp"],
  gpus: ["kernels", "copies", "launches", "gpu-calls", "gpu-timeline", "gpu-counters"],
  counters: ["events", "timers", "user-events"],
  roofline: ["machine"],
  advice: ["dependences", "accesses", "cache", "offload", "build"],
};

/**
 * The view that the command line named, as a fragment's settings.
 * @returns {Record<string, string>}
 */
export function askedView() {
  const name = textAt(profile()?.view ?? null);
  const view = Object.keys(VIEW_HOMES).find((key) => VIEW_HOMES[key].includes(name)) ?? name;
  return view === "hotspots" ? { view, show: name } : view ? { view } : {};
}

/** @param {Record<string, [string, ...unknown[]]>} views @returns {[string, string][]} */
function tabsOf(views) {
  return Object.entries(views).map(([key, [label]]) => [key, label]);
}

/** The chosen scope, or else the nearest that the page has. */
function chosenScope() {
  const names = scopeNames();
  const [region, ranks] = [chosen("region", names[0].region), chosen("ranks", names[0].ranks)];
  const places = [
    [region, ranks],
    [region, ""],
    ["", ranks],
    ["", ""],
  ].map((wanted) =>
    names.findIndex((each) => each.region === wanted[0] && each.ranks === wanted[1]),
  );
  const place = places.find((each) => each >= 0) ?? 0;
  const options = `${region && ` --region '${region.replace(/'/g, "'\\''")}'`}${ranks && ` --rank ${ranks}`}`;
  return {
    ...names[place],
    place,
    command: places[0] < 0 && `eaves report FILE --format html${options}`,
  };
}

/**
 * @param {"region" | "ranks"} key
 * @param {string} label
 * @param {string} all
 * @param {string} current
 */
function scopeMenu(key, label, all, current) {
  const names = scopeNames().sort((a, b) =>
    key === "ranks" ? (a.first ?? -1) - (b.first ?? -1) : 0,
  );
  const values = [...new Set(["", ...names.map((each) => each[key])])];
  const reset = { root: null, dot: null, verdict: null, chart: null, top: null, bottom: null };
  return (
    values.length > 1 &&
    menu(
      label,
      key,
      values.map((value) => [value, value || all]),
      current,
      reset,
    )
  );
}

/** @returns {Page} */
export function profilePage() {
  const { region, ranks, place, command } = chosenScope();
  const view = chosenAmong("view", Object.keys(PROFILE_VIEWS));
  const folds = profile().folds.map(textAt);
  const missing =
    command &&
    html(
      "p",
      { class: "notice", role: "status" },
      "This page has no room for that selection, and shows a wider one. For its own page, use ",
      html("code", {}, command),
      ".",
    );
  return {
    title: baseName(textAt(profile().path)),
    tabs: tabsOf(PROFILE_VIEWS),
    view,
    controls: [
      scopeMenu("region", "Region", "Whole run", region),
      scopeMenu("ranks", "Ranks", "All", ranks),
    ],
    contents: [
      missing,
      PROFILE_VIEWS[view][1](scopeAt(place)),
      folds.length > 0 && html("footer", {}, `Folded on this page: ${folds.join(" ")}`),
    ],
  };
}

/** @type {Record<string, [label: string, draw: () => Child, table: keyof import("./rows.js").ComparisonTables]>} */
const COMPARISON_VIEWS = {
  scaling: ["Scaling", scalingView, "scaling"],
  changes: ["Changes", changesView, "regions"],
  history: ["History", historyView, "history"],
  runs: ["Runs", runsView, "runs"],
};

/** @param {"experiment" | "region"} key @param {string} label */
function comparedMenu(key, label) {
  const names = comparedNames(key);
  return (
    names.length > 1 &&
    menu(
      label,
      key,
      names.map((name) => [name, name || "(top folder)"]),
      chosenAmong(key, names),
    )
  );
}

/** @returns {Page} */
export function comparisonPage() {
  const keys = Object.keys(COMPARISON_VIEWS);
  const view = chosenAmong("view", [
    ...keys.filter((key) => comparison()[COMPARISON_VIEWS[key][2]].count),
    ...keys,
  ]);
  const experiment = chosenAmong("experiment", comparedNames("experiment"));
  const verdicts = comparison().verdicts.rows.filter(
    ({ text }) => !experiment || text.startsWith(`${experiment}: `),
  );
  const headlines = verdicts.map(({ text }) => html(verdicts.length > 1 ? "h3" : "h1", {}, text));
  const warnings = comparison().warnings.rows.map(({ text }) =>
    html("p", { class: "notice" }, prose(text)),
  );
  return {
    title: `${comparison().runs.count} runs`,
    tabs: tabsOf(COMPARISON_VIEWS),
    view,
    controls: [comparedMenu("experiment", "Experiment"), comparedMenu("region", "Region")],
    contents: [card(null, headlines), warnings, COMPARISON_VIEWS[view][1]()],
  };
}
