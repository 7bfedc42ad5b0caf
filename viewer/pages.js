// The pages of a profile and of a comparison: their views, and the selection that these share.
import {
  changesView,
  chosenPoints,
  comparedNames,
  historyView,
  runsView,
  scalingView,
} from "./compare/views.js";
import { comparison, profile, scopeAt, scopeNames, textAt } from "./data.js";
import { card, html, prose } from "./dom.js";
import { baseName } from "./format.js";
import { chosen, chosenAmong, menu } from "./selection.js";
import { chosenStretch, cutToStretch, stretchChip } from "./stretch.js";
import { chosenView, lackOf } from "./tabs.js";
import { adviceView } from "./views/advice.js";
import { mpiView, openmpView } from "./views/calls.js";
import { ioView, locksView, memoryView } from "./views/causes.js";
import { eventsView } from "./views/events.js";
import { gpusView } from "./views/gpus.js";
import { hotspotsView } from "./views/hotspots.js";
import { ranksView } from "./views/ranks.js";
import { lackOfRegions, regionsView } from "./views/regions.js";
import { rooflineView } from "./views/roofline.js";
import { sourceView } from "./views/source.js";
import { summaryView } from "./views/summary.js";
import { timelineView } from "./views/timeline.js";
import { timersView } from "./views/timers.js";
import { waitsView } from "./views/waits.js";

/** @typedef {import("./dom.js").Child} Child */
/**
 * @typedef {{title: string, tabs: Record<string, string>, view: string, controls: Child,
 *   contents: Child}} Page
 */

/**
 * `holds` names the views of `eaves report` that it has, beside that of its own name.
 * @param {import("./data.js").Scope} scope
 * @returns {Record<string, import("./tabs.js").View<import("./data.js").Scope> & {holds?: string}>}
 */
function profileViews({ tables, laneCount, metrics }) {
  const noThread = "No thread was measured.";
  return {
    summary: { label: "Summary", draw: summaryView },
    hotspots: {
      label: "Hotspots",
      draw: (scope) => hotspotsView(cutToStretch(scope)),
      lack: lackOf(tables.functions),
      holds: "functions modules lines top-down bottom-up utilisation loops loop-parts counts",
    },
    timeline: {
      label: "Timeline",
      draw: timelineView,
      lack: !laneCount && noThread,
      holds: "threads causes calls",
    },
    ranks: {
      label: tables.run.rows[0].ranks ? "Ranks" : "Threads",
      draw: ranksView,
      lack: !(laneCount && metrics.length) && noThread,
    },
    mpi: {
      label: "MPI",
      draw: mpiView,
      lack: lackOf(tables.mpi),
      holds: "sizes messages node-messages",
    },
    waits: {
      label: "Waits",
      draw: waitsView,
      lack: lackOf(tables.waits, tables.whereabouts),
      holds: "delays critical-path whereabouts",
    },
    openmp: { label: "OpenMP", draw: openmpView, lack: lackOf(tables.openmp) },
    io: { label: "I/O", draw: ioView, lack: lackOf(tables.files), holds: "files" },
    locks: {
      label: "Locks",
      draw: locksView,
      lack: lackOf(tables.locks, tables.false_sharing),
      holds: "false-sharing",
    },
    memory: {
      label: "Memory",
      draw: memoryView,
      lack: lackOf(tables.memory, tables.resident),
      holds: "resident nodes",
    },
    gpus: {
      label: "GPUs",
      draw: gpusView,
      lack: lackOf(tables.gpus, tables.gpu_calls, tables.gpu_counters),
      holds: "kernels copies launches gpu-calls gpu-timeline gpu-counters",
    },
    regions: { label: "Regions", draw: regionsView, lack: lackOfRegions(tables.regions) },
    events: {
      label: "Events",
      draw: eventsView,
      lack: lackOf(tables.counters, tables.events),
      holds: "counters",
    },
    timers: {
      label: "Timers",
      draw: timersView,
      lack:
        lackOf(tables.timers, tables.user_events) &&
        "The program has no timers. Build it with `-finstrument-functions` or TAU's calls, and repeat `eaves run`.",
      holds: "user-events",
    },
    roofline: {
      label: "Roofline",
      draw: rooflineView,
      lack: lackOf(tables.roofline),
      holds: "machine",
    },
    advice: {
      label: "Advice",
      draw: adviceView,
      lack: lackOf(tables.advice, tables.cache),
      holds: "dependences accesses cache offload build",
    },
    source: {
      label: "Source",
      draw: (scope) => sourceView(cutToStretch(scope)),
      lack: lackOf(tables.source, tables.assembly),
      holds: "assembly",
    },
  };
}

/**
 * The view that the command line named, as a fragment's settings.
 * @returns {Record<string, string>}
 */
export function askedView() {
  const name = textAt(profile()?.view ?? null);
  if (!name) return {};
  const views = Object.entries(profileViews(scopeAt(0)));
  const view = views.find(([, { holds }]) => holds?.split(" ").includes(name))?.[0] ?? name;
  return view === "hotspots" ? { view, show: name } : { view };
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

/** @param {import("./data.js").Scope} scope @param {string} view */
function stretchNotice(scope, view) {
  const text =
    "The chosen stretch of time cuts only Hotspots and Source. This view has the whole run.";
  return (
    chosenStretch(scope) &&
    !["hotspots", "timeline", "source"].includes(view) &&
    html("p", { class: "notice", role: "status" }, text)
  );
}

/** @returns {Page} */
export function profilePage() {
  const { region, ranks, place, command } = chosenScope();
  const scope = scopeAt(place);
  const view = chosenView("view", profileViews(scope), scope);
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
    tabs: view.labels,
    view: view.name,
    controls: [
      scopeMenu("region", "Region", "Whole run", region),
      scopeMenu("ranks", "Ranks", "All", ranks),
      stretchChip(scope),
    ],
    contents: [
      missing,
      stretchNotice(scope, view.name),
      view.notice,
      view.contents,
      folds.length > 0 && html("footer", {}, `Folded on this page: ${folds.join(" ")}`),
    ],
  };
}

/** @param {import("./rows.js").ComparisonTables} tables */
function comparisonViews({ scaling, regions, history }) {
  const twoRuns = "Changes are between two runs. Use `eaves compare BEFORE AFTER`.";
  return {
    scaling: { label: "Scaling", draw: scalingView, lack: lackOf(chosenPoints(scaling)) },
    changes: { label: "Changes", draw: changesView, lack: !regions.count && twoRuns },
    history: { label: "History", draw: historyView, lack: lackOf(chosenPoints(history)) },
    runs: { label: "Runs", draw: runsView },
  };
}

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
  const view = chosenView("view", comparisonViews(comparison()), comparison());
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
    tabs: view.labels,
    view: view.name,
    controls: [comparedMenu("experiment", "Experiment"), comparedMenu("region", "Region")],
    contents: [view.notice, headlines.length > 0 && card(null, headlines), warnings, view.contents],
  };
}
