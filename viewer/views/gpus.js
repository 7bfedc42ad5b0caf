import { distinct } from "../data.js";
import { card, legend, note, svg } from "../dom.js";
import {
  axisLabel,
  boxPath,
  COLOURS,
  chartWidth,
  figure,
  gridLine,
  pointerIn,
  showTip,
  ticksIn,
} from "../figure.js";
import { duration, percent } from "../format.js";
import { link } from "../selection.js";
import { tableCard } from "../table.js";

/** @typedef {import("../data.js").Scope} Scope */
/** @typedef {import("../rows.js").GpuStep} GpuStep */

const GPU_LEFT = 64;
const GPU_TOP = 22;
const GPU_PITCH = 30;
/** @type {[key: keyof GpuStep, label: string, colour: string][]} */
const GPU_STATES = [
  ["computing_s", "Kernels", COLOURS.green],
  ["copying_s", "Copies", COLOURS.orange],
  ["collective_s", "NCCL or RCCL", COLOURS.pink],
];

/** @param {GpuStep[]} steps @param {number[]} devices @param {number} stepWidth */
function gpuPaths(steps, devices, stepWidth) {
  const paths = GPU_STATES.map(() => "");
  for (const step of steps) {
    let y = GPU_TOP + (devices.indexOf(step.device) + 1) * GPU_PITCH - 3;
    GPU_STATES.forEach(([key], state) => {
      const height = (step[key] / step.length_s) * (GPU_PITCH - 3);
      y -= height;
      paths[state] += boxPath(GPU_LEFT + step.bucket * stepWidth, y, stepWidth, height);
    });
  }
  return paths.map((d, state) =>
    svg("path", { d, fill: GPU_STATES[state][2], "shape-rendering": "crispEdges" }),
  );
}

/** @param {GpuStep | undefined} step */
function gpuTip(step) {
  if (!step) return "";
  const lines = GPU_STATES.map(([key, label]) => `${label}: ${percent(step[key] / step.length_s)}`);
  return [
    `GPU ${step.device}, ${duration(step.start_s)} to ${duration(step.start_s + step.length_s)}`,
    ...lines,
  ].join("\n");
}

/** @param {Scope} scope */
export function gpuLanesCard(scope) {
  const steps = scope.tables.gpu_timeline.rows;
  if (!steps.length) return false;
  const devices = distinct(steps, "device");
  const [width, height, count] = [
    chartWidth(),
    GPU_TOP + devices.length * GPU_PITCH,
    steps.length / devices.length,
  ];
  const stepWidth = (width - GPU_LEFT) / count;
  const axis = ticksIn(0, count * steps[0].length_s, width / 90).map((time) => {
    const x = GPU_LEFT + (time / steps[0].length_s) * stepWidth;
    return [
      gridLine(x, GPU_TOP, x, height),
      axisLabel(x, GPU_TOP - 8, duration(time), x > width - 24 ? "end" : "middle"),
    ];
  });
  const { chart, element } = figure(
    {
      name: "GPU timeline",
      width,
      height,
      key: legend(GPU_STATES.map(([, label, colour]) => [label, colour])),
    },
    axis,
    gpuPaths(steps, devices, stepWidth),
    devices.map((device, lane) =>
      axisLabel(GPU_LEFT - 8, GPU_TOP + (lane + 0.6) * GPU_PITCH, `GPU ${device}`, "end"),
    ),
  );
  chart.addEventListener("mousemove", (event) => {
    const { x, y } = pointerIn(chart, event);
    const place =
      Math.floor((y - GPU_TOP) / GPU_PITCH) * count + Math.floor((x - GPU_LEFT) / stepWidth);
    showTip(gpuTip(x < GPU_LEFT ? undefined : steps[place]), event);
  });
  const all = scope.tables.gpus.count;
  const rest =
    all > devices.length
      ? ` These are the first ${devices.length} of ${all} GPUs; choose ranks to see others.`
      : "";
  return card(
    "GPUs over the run",
    element,
    note(`A lane is empty where its device was idle.${rest}`),
  );
}

/** @param {Scope} scope @param {number} [top] */
export function kernelsCard(scope, top) {
  const table = scope.tables.kernel_totals;
  const title = top ? link({ view: "gpus" }, "Kernels") : "Kernels";
  return tableCard(title, table, {
    id: "kernels",
    scope,
    top,
    canSearch: !top && table.count > 10,
  });
}

/** @param {Scope} scope */
export function gpusView(scope) {
  const { gpus, copies, launches, gpu_calls, gpu_counters } = scope.tables;
  /** @param {string} title @param {string} id @param {import("../rows.js").Table<import("../rows.js").Cells>} table */
  const gpuCard = (title, id, table) =>
    tableCard(title, table, { id, scope, canSearch: table.count > 10 });
  return [
    gpuLanesCard(scope),
    gpuCard("Devices", "gpus", gpus),
    kernelsCard(scope),
    gpuCard("Copies", "copies", copies),
    gpuCard("Where they are launched", "launches", launches),
    gpuCard("The host's calls", "gpu_calls", gpu_calls),
    gpuCard("Hardware counters", "gpu_counters", gpu_counters),
  ];
}
