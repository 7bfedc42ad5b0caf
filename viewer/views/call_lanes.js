// Single MPI calls in time, with the work between them and their messages.
import { distinct, keptCalls, profile, threadStates } from "../data.js";
import { card, legend, note, svg } from "../dom.js";
import {
  axisLabel,
  boxPath,
  COLOURS,
  chartWidth,
  figure,
  fitted,
  gridLine,
  pointerIn,
  showTip,
  ticksIn,
} from "../figure.js";
import { baseName, duration, FORMATS } from "../format.js";
import { link, toolbar } from "../selection.js";
import { lanesIn } from "./lanes.js";
import { WAIT_KINDS } from "./waits.js";
import { chosenRange, enableDragZoom, zoomButtons } from "./zoom.js";

/** @typedef {import("../rows.js").KeptCall} KeptCall */
/**
 * A piece of a lane. Times are seconds.
 * @typedef {{lane: number, from: number, to: number, label: string, colour: string, name?: string,
 *            call: KeptCall}} Piece
 */

const CALL_TICK = 1e-7; // the unit of the range in the fragment
const CALLS_LEFT = 84;
const CALLS_TOP = 26;
const MOST_ARROWS = 600;
const FEWEST_IN_WINDOW = 32;
const FIRST_SIGHT = 24; // calls of a lane

/** @param {KeptCall} call */
function stateOfWork({ work_cause }) {
  const wanted = (work_cause ?? "computing").toLowerCase();
  return threadStates().find(({ label }) => label.toLowerCase() === wanted) ?? threadStates()[0];
}

/** @param {KeptCall} call @param {number} lane @returns {Piece[]} */
function piecesOf(call, lane) {
  const { start_s, wait_s, work_s, length_s, kind } = call;
  const { label, colour } = stateOfWork(call);
  const [waiting, rest] = [WAIT_KINDS[kind], WAIT_KINDS[wait_s ? "transfer" : kind]];
  return [
    { from: start_s - work_s, to: start_s, label, colour, name: call.work },
    { from: start_s, to: start_s + wait_s, label: waiting[0], colour: waiting[1], name: call.name },
    {
      from: start_s + wait_s,
      to: start_s + length_s,
      label: rest[0],
      colour: rest[1],
      name: call.name,
    },
  ].flatMap((piece) => (piece.to > piece.from ? { ...piece, lane, call } : []));
}

/** @param {Piece} piece */
function pieceTip({ from, to, label, name, call }) {
  const place = call.file ? `${baseName(call.file)}:${call.line}` : call.function;
  if (to <= call.start_s)
    return `Rank ${call.rank}, ${label.toLowerCase()}: ${duration(to - from)}${name ? `, most in ${name}` : ""}\nBefore ${call.name}, ${place}`;
  const wait =
    call.late_rank == null
      ? ""
      : `\n${WAIT_KINDS[call.kind][0]}: ${duration(call.wait_s)} for rank ${call.late_rank}`;
  return `Rank ${call.rank}, ${call.name}: ${duration(call.length_s)}\n${place}${wait}`;
}

/**
 * A link to the start of each stretch in which the first lane has all its calls.
 * @param {KeptCall[]} calls
 */
function windowLinks(calls) {
  const own = calls.filter(({ rank }) => rank === calls[0].rank);
  const starts = own.flatMap((call, i) => (i && call.follows ? [] : i));
  const windows = starts
    .map((first, i) => [first, (starts[i + 1] ?? own.length) - first])
    .filter(([, count]) => count >= Math.min(FEWEST_IN_WINDOW, own.length))
    .sort((a, b) => b[1] - a[1])
    .slice(0, 8)
    .sort((a, b) => a[0] - b[0]);
  return windows.map(([first, count]) => {
    const [a, b] = [own[first], own[first + Math.min(count, FIRST_SIGHT) - 1]];
    const range = {
      start: Math.floor(a.start_s / CALL_TICK),
      end: Math.ceil((b.start_s + b.length_s) / CALL_TICK),
    };
    return link(range, `Calls at ${duration(a.start_s)}`, { class: "window" });
  });
}

/**
 * @param {Piece[]} pieces
 * @param {(time: number) => number} xOf
 * @param {number} pitch
 */
function drawnPieces(pieces, xOf, pitch) {
  const yOf = (/** @type {Piece} */ piece) => CALLS_TOP + piece.lane * pitch;
  const widthOf = (/** @type {Piece} */ piece) => xOf(piece.to) - xOf(piece.from);
  const paths = distinct(pieces, "colour").map((fill) => {
    const boxes = pieces
      .filter(({ colour }) => colour === fill)
      .map((piece) =>
        boxPath(xOf(piece.from), yOf(piece), Math.max(widthOf(piece), 0.1), pitch * 0.6),
      );
    return svg("path", { d: boxes.join(""), fill });
  });
  const names = pieces.map((piece) => {
    const text = piece.name && pitch >= 24 && fitted(piece.name, widthOf(piece) - 8);
    const fill = piece.colour === COLOURS.blue ? "#fff" : "#000";
    return (
      text &&
      svg(
        "text",
        { x: xOf(piece.from) + 4, y: yOf(piece) + pitch * 0.3 + 4, style: `fill:${fill}` },
        text,
      )
    );
  });
  return [paths, names];
}

/**
 * From where each message was posted to where its receive ended.
 * @param {Map<number, KeptCall>} calls
 * @param {number[]} range
 * @param {(call: KeptCall, time: number) => string} pointOf
 */
function drawnMessages(calls, [from, to], pointOf) {
  const lines = keptCalls().messages.rows.flatMap((message) => {
    const [sender, receiver] = [calls.get(message.sender), calls.get(message.receiver)];
    const arrival = receiver ? receiver.start_s + receiver.length_s : 0;
    if (!sender || !receiver || sender.start_s < from || arrival > to) return [];
    const tip = `${FORMATS.bytes(message.bytes)} from rank ${sender.rank} to rank ${receiver.rank}`;
    const d = `M${pointOf(sender, sender.start_s)}L${pointOf(receiver, arrival)}m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0`;
    return { d, tip };
  });
  return (lines.length > MOST_ARROWS ? [] : lines).map(({ d, tip }) =>
    svg("path", { d, class: "message" }, svg("title", {}, tip)),
  );
}

/** @param {import("../data.js").Scope} scope */
export function callLanesCard(scope) {
  const selected = lanesIn(scope).flatMap(({ rank }) => rank ?? []);
  const isAll = scope.laneCount === profile().lanes.length;
  const calls = keptCalls().calls.rows.filter(({ rank }) => isAll || selected.includes(rank));
  if (!calls.length) return null;
  const ranks = distinct(calls, "rank").sort((a, b) => a - b);
  const last = calls.reduce(
    (most, call) => Math.max(most, call.start_s + call.length_s),
    scope.tables.run.rows[0].elapsed_s,
  );
  const count = Math.ceil(last / CALL_TICK);
  const steps = chosenRange("start", "end", count);
  const [from, to] = steps.map((step) => step * CALL_TICK);
  const [width, pitch] = [chartWidth(), Math.max(Math.min(400 / ranks.length, 48), 16)];
  const height = CALLS_TOP + ranks.length * pitch;
  const xOf = (/** @type {number} */ time) =>
    CALLS_LEFT + (width - CALLS_LEFT) * Math.max(Math.min((time - from) / (to - from), 1), 0);
  const pieces = calls
    .flatMap((call) => piecesOf(call, ranks.indexOf(call.rank)))
    .filter((piece) => piece.to > from && piece.from < to);
  const key = legend([...new Map(pieces.map(({ label, colour }) => [label, colour]))]);
  const { chart, element } = figure(
    { name: "MPI calls", width, height, key },
    ticksIn(0, to - from, width / 110).map((tick) => [
      gridLine(xOf(from + tick), CALLS_TOP - 6, xOf(from + tick), height),
      axisLabel(
        xOf(from + tick),
        12,
        tick && from ? `+${duration(tick)}` : duration(from + tick),
        xOf(from + tick) > width - 30 ? "end" : "middle",
      ),
    ]),
    ranks.map((rank, i) =>
      axisLabel(CALLS_LEFT - 8, CALLS_TOP + (i + 0.3) * pitch + 4, `Rank ${rank}`, "end"),
    ),
    drawnPieces(pieces, xOf, pitch),
    drawnMessages(
      new Map(calls.map((call) => [call.id, call])),
      [from, to],
      (call, time) => `${xOf(time)} ${CALLS_TOP + (ranks.indexOf(call.rank) + 0.3) * pitch}`,
    ),
  );
  chart.addEventListener("mousemove", (event) => {
    const { x, y } = pointerIn(chart, event);
    const lane = Math.floor((y - CALLS_TOP) / pitch);
    const piece = pieces.find(
      (each) => each.lane === lane && xOf(each.from) <= x && x < xOf(each.to),
    );
    showTip(piece ? pieceTip(piece) : "", event);
  });
  const stepWidth = (width - CALLS_LEFT) / (steps[1] - steps[0]);
  enableDragZoom(
    chart,
    { left: CALLS_LEFT, top: CALLS_TOP, steps, stepWidth, rows: [0, ranks.length], pitch },
    false,
    ["start", "end"],
  );
  return card(
    "Single MPI calls",
    toolbar(zoomButtons("Calls", "start", "end", count, ["←", "→"]), windowLinks(calls)),
    element,
    note(
      `${keptCalls().calls.legend} A blank stretch was not kept. A line is a message, and ends in a dot where it arrived. Drag to zoom.`,
    ),
  );
}
