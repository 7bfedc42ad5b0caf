import { placeOf } from "../cells.js";
import { profile, textAt } from "../data.js";
import { card, html, note, prose } from "../dom.js";
import { amount, duration, FORMATS, percent, plural } from "../format.js";
import { chosen, functionLink, link } from "../selection.js";
import { dataTable, tableCard } from "../table.js";
import { efficiencyCards } from "./efficiency.js";
import { kernelsCard } from "./gpus.js";
import { SELF_AND_TOTAL } from "./hotspots.js";
import { regionList } from "./regions.js";

/** @typedef {import("../data.js").Scope} Scope */
/** @typedef {import("../rows.js").Run} Run */

/** @type {Record<string, [label: string, changes: import("../selection.js").Changes]>} */
const EVIDENCE = {
  rank_imbalance: ["See it across ranks", { view: "ranks" }],
  serialised_ranks: ["See the waits", { view: "waits" }],
  hang: ["See where the ranks are", { view: "waits" }],
  communication: ["See the call sites", { view: "mpi" }],
  serial: ["See it by utilisation", { view: "hotspots", show: "utilisation" }],
  thread_imbalance: ["See the parallel regions", { view: "openmp" }],
  fine_tasks: ["See the tasks", { view: "openmp" }],
  scheduling: ["See the parallel regions", { view: "openmp" }],
  pinning: ["See the timeline", { view: "timeline" }],
  oversubscription: ["See the timeline", { view: "timeline" }],
  vectorize: ["See the advice", { view: "advice" }],
  thread: ["See the advice", { view: "advice" }],
  improve_locality: ["See the advice", { view: "advice" }],
  off_cpu: ["See the wall time", { view: "hotspots", show: "top-down", time: "wall" }],
  process_imbalance: ["See the timeline", { view: "timeline" }],
  cpu_quota: ["See the timeline", { view: "timeline" }],
  io: ["See the files", { view: "io" }],
  lock_contention: ["See the locks", { view: "locks" }],
  false_sharing: ["See the lines", { view: "locks" }],
  page_faults: ["See the lines", { view: "memory" }],
  allocation: ["See the lines", { view: "memory" }],
  system_calls: ["See the lines", { view: "memory" }],
  memory_growth: ["See the memory", { view: "memory" }],
  gpu_idle: ["See the devices' lanes", { view: "gpus" }],
  gpu_imbalance: ["See the devices", { view: "gpus" }],
  gpu_copies: ["See the copies", { view: "gpus" }],
  gpu_tiny_kernels: ["See the kernels", { view: "gpus" }],
  gpu_synchronisation: ["See the calls", { view: "gpus" }],
};

/** @param {Run} run */
function runFacts(run) {
  /** @type {[string, string | false][]} */
  const facts = [
    ["Elapsed", duration(run.elapsed_s)],
    ["Ranks", !!run.ranks && `${run.ranks}`],
    ["Threads", !!run.threads && `${run.threads}`],
    ["Nodes", !!run.nodes && `${run.nodes}`],
    ["CPU time", run.cpu_s != null && duration(run.cpu_s)],
    [
      "Busy cores",
      run.busy_cores != null && !!run.cores && `${run.busy_cores.toFixed(1)} of ${run.cores}`,
    ],
    ["Peak memory", run.peak_memory_bytes != null && FORMATS.bytes(run.peak_memory_bytes)],
    ["MPI start-up", run.startup_s != null && duration(run.startup_s)],
    [run.counts_complete ? "FLOPs" : "FLOPs, in part", run.flops != null && amount(run.flops)],
    ["In vectors", run.vector_share != null && percent(run.vector_share)],
    ["Exit code", !!run.exit_code && `${run.exit_code}`],
  ];
  const items = facts.map(
    ([name, value]) => value && html("div", {}, html("dt", {}, name), html("dd", {}, value)),
  );
  return html("dl", { class: "facts" }, items);
}

/** @param {Run} run */
function verdictCard(run) {
  const about = [run.started, textAt(profile().tags), `eaves ${run.eaves_version}`].filter(Boolean);
  return card(
    null,
    html("h1", {}, run.verdict),
    html(
      "p",
      { class: "command" },
      html("code", {}, run.command),
      html("span", {}, about.join(" · ")),
    ),
    runFacts(run),
  );
}

/** @param {Scope} scope @param {import("../rows.js").Finding} finding */
function findingItem(scope, finding) {
  const [label, changes] = EVIDENCE[finding.kind] ?? ["See the hotspots", { view: "hotspots" }];
  const place = finding.function && [
    functionLink(finding.function),
    finding.file && " · ",
    placeOf(scope, finding),
  ];
  /** @type {[string, import("../dom.js").Child][]} */
  const parts = [
    ["At", place],
    [
      "Why",
      [
        prose(finding.evidence),
        " ",

        link({ ...changes, function: finding.function }, `${label} →`, {
          class: "evidence",
        }),
      ],
    ],
    ["Do", prose(finding.action)],
  ];
  return html(
    "li",
    { class: finding.function === chosen("function") && "picked" },
    html(
      "h3",
      {},
      finding.title,
      !!finding.gain_s &&
        html("span", { class: "gain" }, `saves up to ${duration(finding.gain_s)}`),
    ),
    html(
      "dl",
      {},
      parts.map(([name, value]) => value && [html("dt", {}, name), html("dd", {}, value)]),
    ),
  );
}

/** @param {Scope} scope */
function findingsCard(scope) {
  const findings = scope.tables.findings.rows;
  const list = html(
    "ol",
    { class: "findings" },
    findings.map((finding) => findingItem(scope, finding)),
  );
  return findings.length > 0 && card("What to do first", list);
}

/** @param {Scope} scope */
function endingsCard({ tables: { endings } }) {
  return tableCard("Where the processes were when the run ended", endings, {
    id: "endings",
    only: ["rank", "name", "node", "elapsed_s", "fate"],
    headings: { where: "Where" },
    top: 8,
  });
}

/** @param {import("../rows.js").Check} check */
function qualityItem(check) {
  const wanted = check.value == null ? "" : ` (wanted: ${check.wanted})`;
  const mark = html(
    "span",
    { class: "mark", role: "img", "aria-label": check.passed ? "passed" : "failed" },
    check.passed ? "✓" : "!",
  );
  return html(
    "li",
    { class: check.passed ? "passed" : "failed" },
    mark,
    html(
      "span",
      {},
      `${check.name}: `,
      html("b", {}, check.found),
      `${wanted}. `,
      prose(check.remedy ?? ""),
    ),
  );
}

/**
 * Passed checks must not bury the failed ones.
 * @param {Scope} scope
 */
function qualityCard(scope) {
  const checks = scope.tables.quality.rows;
  const passed = checks.filter((check) => check.passed);
  const warnings = scope.tables.warnings.rows.map(({ text }) =>
    html(
      "li",
      { class: "failed" },
      html("span", { class: "mark", role: "img", "aria-label": "warning" }, "!"),
      html("span", {}, prose(text)),
    ),
  );
  if (!checks.length && !warnings.length) return null;
  return card(
    "Quality of the measurement",
    html(
      "ul",
      { class: "checks" },
      checks.filter((check) => !check.passed).map(qualityItem),
      warnings,
    ),
    passed.length > 0 &&
      html(
        "details",
        {},
        html("summary", {}, `${plural(passed.length, "check")} passed`),
        html("ul", { class: "checks" }, passed.map(qualityItem)),
      ),
  );
}

/** @param {Scope} scope */
export function summaryView(scope) {
  const [run] = scope.tables.run.rows;
  const hotspots = scope.tables.functions;
  const top = Math.max(hotspots.rows.slice(0, 8).filter((row) => row.self_s).length, 1);
  return [
    verdictCard(run),
    !run.complete && endingsCard(scope),
    efficiencyCards(scope),
    findingsCard(scope),
    scope.tables.regions.rows.length > 1 &&
      card(link({ view: "regions" }, "Regions"), regionList(scope, 6)),
    kernelsCard(scope, 6),
    hotspots.count > 0 &&
      card(
        link({ view: "hotspots" }, "Hotspots"),
        dataTable(hotspots, { id: "functions", scope, top, functionOf: (row) => row.name }),
        note(
          !!run.samples &&
            `${SELF_AND_TOTAL} They come from ${plural(run.samples, "sample")}; ± is the 95% sampling error of Self.`,
        ),
      ),
    qualityCard(scope),
  ];
}
