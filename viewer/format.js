// Figures as text, as src/outside/screen/cells.c writes them.

/** @param {number} value @param {string} unit */
function threeDigits(value, unit) {
  return `${value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${unit}`;
}

/** @param {number} value @param {number} step @param {number} limit @param {string[]} units */
function inLargerUnit(value, step, limit, units) {
  let [scaled, unit] = [value, 0];
  for (; scaled >= limit && unit + 1 < units.length; unit++) scaled /= step;
  return threeDigits(scaled, units[unit]);
}

/** @param {number} seconds */
export function duration(seconds) {
  const units = ["s", "ms", "µs", "ns"];
  let [scaled, unit] = [seconds, 0];
  for (; scaled < 0.9995 && unit + 1 < units.length; unit++) scaled *= 1000;
  return seconds > 0 ? threeDigits(scaled, units[unit]) : "0 s";
}

/** @param {number} value */
export function amount(value) {
  if (value < 999.5) return String(Number(value.toPrecision(value < 0.01 ? 1 : 3)));
  if (value < 9999.5) return value.toFixed(0);
  return inLargerUnit(value, 1000, 999.5, ["", "k", "M", "G", "T", "P", "E"]);
}

/** @param {number} share */
export function percent(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/** @param {(size: number) => string} format @returns {(value: number) => string} */
function signed(format) {
  return (value) => {
    const size = format(Math.abs(value));
    return /[1-9]/.test(size) ? (value > 0 ? "+" : "−") + size : size;
  };
}

/**
 * By the type of a column.
 * @type {Record<string, (value: number) => string>}
 */
export const FORMATS = {
  id: String,
  count: String,
  number: amount,
  seconds: duration,
  share: percent,
  flag: (value) => (value ? "yes" : "no"),
  whole: (value) => (value ? "" : "partial"),
  ratio: (value) => value.toFixed(2),
  factor: (value) => `${value.toFixed(value < 9.95 ? 1 : 0)}×`,
  margin: (value) => `${Math.ceil(100 * value)}%`,
  exact: (value) => (value >= 1e5 ? value.toFixed(0) : String(Number(value.toPrecision(6)))),
  bytes: (value) =>
    value < 1024
      ? `${value} B`
      : inLargerUnit(value, 1024, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]),
  timeChange: signed(duration),
  shareChange: signed(percent),
  ratioChange: signed((value) => value.toFixed(2)),
};

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
