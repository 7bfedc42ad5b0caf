// Who sends how much to whom, as a heat map.
import { card, legend, note, svg } from "../dom.js";
import { axisLabel, chartWidth, figure, heatColour, showTip } from "../figure.js";
import { amount, FORMATS } from "../format.js";
import { chosenAmong, switcher, toolbar } from "../selection.js";

const MATRIX_LEFT = 70;
const MATRIX_TOP = 40;
const MATRIX_SIDE = 520;
const LARGEST_CELL = 56;
const LABEL_PITCH = 44;

/** @param {number} first @param {number} block */
function ranksFrom(first, block) {
  return block > 1 ? `ranks ${first}-${first + block - 1}` : `rank ${first}`;
}

/** @param {number} count @param {number} cell @param {number} block */
function matrixLabels(count, cell, block) {
  const step = Math.ceil(LABEL_PITCH / cell);
  const ticks = Array.from({ length: Math.ceil(count / step) }, (_, i) => i * step);
  return [
    axisLabel(MATRIX_LEFT, 12, "To rank", "start"),
    axisLabel(MATRIX_LEFT - 8, MATRIX_TOP - 6, "From rank", "end"),
    ticks.map((i) => [
      axisLabel(MATRIX_LEFT + (i + 0.5) * cell, MATRIX_TOP - 6, `${i * block}`),
      axisLabel(MATRIX_LEFT - 8, MATRIX_TOP + (i + 0.5) * cell + 4, `${i * block}`, "end"),
    ]),
  ];
}

/** @param {import("../data.js").Scope} scope */
export function matrixCard({ tables: { matrix } }) {
  const pairs = matrix.rows.flatMap((pair) => (pair.to == null ? [] : { ...pair, to: pair.to }));
  if (!pairs.length) return null;
  const { block } = pairs[0];
  const key = chosenAmong("matrix", ["bytes", "messages"]) === "bytes" ? "bytes" : "messages";
  const format =
    key === "bytes" ? (/** @type {number} */ bytes) => FORMATS.bytes(Math.round(bytes)) : amount;
  const count = Math.max(...pairs.map(({ from, to }) => Math.max(from, to))) / block + 1;
  const most = Math.max(...pairs.map((pair) => pair[key]), 1);
  const cell = Math.min(
    Math.min(MATRIX_SIDE, chartWidth() - MATRIX_LEFT - 20) / count,
    LARGEST_CELL,
  );
  const cells = pairs.map((pair) => {
    const tip = `From ${ranksFrom(pair.from, block)} to ${ranksFrom(pair.to, block)}\n${amount(pair.messages)} messages\n${FORMATS.bytes(pair.bytes)}`;
    return svg("rect", {
      x: MATRIX_LEFT + (pair.to / block) * cell,
      y: MATRIX_TOP + (pair.from / block) * cell,
      width: cell,
      height: cell,
      fill: `rgb(${heatColour(pair[key] / most)})`,
      "data-pair": `${pair.from} ${pair.to}`,
      mousemove: (/** @type {MouseEvent} */ event) => showTip(tip, event),
      mouseleave: () => showTip(""),
    });
  });
  const side = count * cell;
  const { element } = figure(
    {
      name: "Message matrix",
      width: MATRIX_LEFT + side + 20,
      height: MATRIX_TOP + side + 2,
      key: legend(
        [0, 0.25, 0.5, 0.75, 1].map((share) => [format(share * most), `rgb(${heatColour(share)})`]),
      ),
    },
    svg("rect", { x: MATRIX_LEFT, y: MATRIX_TOP, width: side, height: side, fill: "var(--line)" }),
    cells,
    matrixLabels(count, cell, block),
  );
  return card(
    "Messages between ranks",
    toolbar(switcher("matrix", { bytes: "Bytes", messages: "Messages" })),
    element,
    note(
      `${matrix.legend} Grey is none.${block > 1 ? ` A cell has ${block} ranks on each side.` : ""}`,
    ),
  );
}
