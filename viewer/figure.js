// What all charts share: their width, colours, tips, and saving them as SVG.
import { html, svg } from "./dom.js";

// Okabe and Ito's colours, which stay apart in all common kinds of colour blindness.
export const COLOURS = {
  blue: "#0072b2",
  orange: "#e69f00",
  green: "#009e73",
  pink: "#cc79a7",
  sky: "#56b4e9",
  red: "#d55e00",
  yellow: "#d9cb2f",
};
export const PALETTE = Object.values(COLOURS);
export const GREY = "#8c939d";

// Viridis, whose lightness rises evenly.
const HEAT_COLOURS = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

/** @param {number} share */
export function heatColour(share) {
  const place = Math.min(share, 0.9999) * (HEAT_COLOURS.length - 1);
  const [below, above] = HEAT_COLOURS.slice(Math.floor(place));
  return below.map((part, i) => Math.round(part + (above[i] - part) * (place % 1)));
}

const SAVED_STYLES = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "opacity",
  "font-size",
  "font-family",
  "font-weight",
  "image-rendering",
  "paint-order",
];

/** @type {CanvasRenderingContext2D | undefined} */
let ruler;

/**
 * In a chart's font.
 * @param {string} text
 */
export function textWidth(text) {
  if (!ruler) {
    ruler = /** @type {CanvasRenderingContext2D} */ (
      document.createElement("canvas").getContext("2d")
    );
    ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  }
  return ruler.measureText(text).width;
}

/**
 * A long name loses its start, which tells least.
 * @param {string} text
 * @param {number} room
 */
export function fitted(text, room) {
  if (room < 28) return "";
  const width = textWidth(text);
  if (width <= room) return text;
  let kept = Math.floor((text.length * room) / width);
  while (kept > 1 && textWidth(`…${text.slice(-kept)}`) > room) kept--;
  return `…${text.slice(-Math.max(kept, 1))}`;
}

/** The room inside a card that spans the page. */
export function chartWidth() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const padding = Number.parseFloat(getComputedStyle(main).paddingLeft);
  return Math.max(main.clientWidth - 4 * padding - 2, 280);
}

/**
 * With no text, the tip goes away.
 * @param {string} text
 * @param {{clientX: number, clientY: number}} [at]
 */
export function showTip(text, at) {
  const tip = /** @type {HTMLElement} */ (document.getElementById("tip"));
  tip.hidden = !text;
  tip.textContent = text;
  if (!at) return;
  const left = Math.min(at.clientX + 14, innerWidth - tip.offsetWidth - 20);
  const top =
    at.clientY + (at.clientY + tip.offsetHeight + 30 > innerHeight ? -tip.offsetHeight - 10 : 16);
  tip.style.transform = `translate(${Math.max(left, 0)}px,${top}px)`;
}

/**
 * In the chart's own units.
 * @param {Element} chart
 * @param {MouseEvent} event
 */
export function pointerIn(chart, event) {
  const box = chart.getBoundingClientRect();
  const scale = Number(chart.getAttribute("width")) / box.width;
  return { x: (event.clientX - box.left) * scale, y: (event.clientY - box.top) * scale };
}

/**
 * A saved chart has no page to take its styles or its key from.
 * @param {Element} chart
 * @param {Element | null} key
 */
function standAlone(chart, key) {
  const copy = /** @type {Element} */ (chart.cloneNode(true));
  const originals = chart.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((element, i) => {
    const style = getComputedStyle(originals[i]);
    element.setAttribute(
      "style",
      SAVED_STYLES.map((name) => `${name}:${style.getPropertyValue(name)}`).join(";"),
    );
    if (element.tagName === "a") element.removeAttribute("href");
  });
  let height = Number(chart.getAttribute("height"));
  const page = getComputedStyle(chart.closest(".card") ?? document.body);
  for (const entry of key?.children ?? []) {
    const fill = getComputedStyle(entry.children[0]).backgroundColor;
    const text = {
      x: 24,
      y: height + 16,
      fill: page.color,
      "font-size": 12,
      "font-family": "sans-serif",
    };
    copy.append(
      svg("rect", { x: 8, y: height + 6, width: 11, height: 11, fill }),
      svg("text", text, entry.textContent),
    );
    height += 18;
  }
  copy.prepend(svg("rect", { width: "100%", height: "100%", fill: page.backgroundColor }));
  copy.setAttribute("height", String(height + 6));
  copy.removeAttribute("viewBox");
  return new XMLSerializer().serializeToString(copy);
}

/**
 * @param {{name: string, width: number, height: number, key?: Element}} about
 * @param {import("./dom.js").Child[]} contents
 */
export function figure({ name, width, height, key }, ...contents) {
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const chart = svg(
    "svg",
    { ...size, role: "group", "aria-label": name, mouseleave: () => showTip("") },
    contents,
  );
  const click = () => {
    const href = URL.createObjectURL(
      new Blob([standAlone(chart, key ?? null)], { type: "image/svg+xml" }),
    );
    html("a", { href, download: `${name.toLowerCase().replace(/\W+/g, "-")}.svg` }).click();
  };
  const save = html(
    "button",
    { type: "button", class: "save", click, "aria-label": `Save ${name} as SVG` },
    "Save SVG",
  );
  return { chart, element: html("figure", {}, chart, html("figcaption", {}, key, save)) };
}

/**
 * Round numbers in a range, at most about `count`.
 * @param {number} from
 * @param {number} to
 * @param {number} count
 */
export function ticksIn(from, to, count) {
  const rough = (to - from) / Math.max(count, 1);
  if (!(rough > 0)) return [from];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const ticks = [];
  for (let i = Math.ceil(from / step - 1e-9); i * step <= to + step * 1e-9; i++)
    ticks.push(i * step);
  return ticks;
}

/** @param {number} x @param {number} y @param {string} text @param {string} anchor */
export function axisLabel(x, y, text, anchor = "middle") {
  return svg("text", { x, y, class: "axis", "text-anchor": anchor }, text);
}

/** @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 */
export function gridLine(x1, y1, x2, y2) {
  return svg("line", { x1, y1, x2, y2, class: "grid" });
}

/**
 * Part of a path.
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number} height
 */
export function boxPath(x, y, width, height) {
  if (!(width > 0.02 && height > 0.02)) return "";
  return `M${x.toFixed(2)} ${y.toFixed(2)}h${width.toFixed(2)}v${height.toFixed(2)}h${(-width).toFixed(2)}z`;
}
