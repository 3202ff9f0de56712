// SPDX-License-Identifier: BSD-2-Clause
// Weights, times and shares as text.

const WHOLE_NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} count */
export function formatCount(count) {
  return WHOLE_NUMBER.format(count);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const share = whole ? 100 * part / whole : 0;

  if (share && share < 0.005)
    return "<0.01%";
  return `${share.toFixed(share && share < 1 ? 2 : 1)}%`;
}

/** @param {number} nsec */
export function formatDuration(nsec) {
  const [name, size] = nsec >= 999.5e6 || !nsec ? ["s", 1e9] :
    nsec >= 999.5e3 ? ["ms", 1e6] : ["µs", 1e3];

  return `${nsec < 100 * size ? +(nsec / size).toPrecision(3) : formatCount(nsec / size)} ${name}`;
}

/**
 * A time in the run, in the seconds that --time takes.
 * @param {number} nsec
 */
export function formatInstant(nsec) {
  return `${+(nsec / 1e9).toFixed(4)} s`;
}

/** @param {number} bytes */
export function formatSize(bytes) {
  const [name, size] = bytes >= 2 ** 30 ? ["GiB", 2 ** 30] : ["MiB", 2 ** 20];

  return `${(bytes / size).toFixed(bytes < 10 * size ? 2 : 1)} ${name}`;
}

/**
 * @param {number} change
 * @param {(size: number) => string} format
 */
export function formatSigned(change, format) {
  return (change > 0 ? "+" : change < 0 ? "−" : "") + format(Math.abs(change));
}

/**
 * A change that is only an error of scaling counts as none, as in changes.c.
 * @param {number} before
 * @param {number} after
 */
export function difference(before, after) {
  return Math.abs(after - before) > after * 1e-12 ? after - before : 0;
}

/** The unit of the weights. */
export class Unit {
  /**
   * @param {string} name The unit's name, in the plural.
   * @param {number} nsec The nanoseconds in a weight of 1, or 0 if it is not a known time.
   */
  constructor(name, nsec) {
    this.name = name;
    this.nsec = nsec;
  }

  /** @param {number} weight */
  brief(weight) {
    return this.nsec ? formatDuration(weight * this.nsec) : formatCount(weight);
  }

  /**
   * @param {number} weight
   * @param {string} sign For the count and for the time.
   */
  full(weight, sign = "") {
    const name = weight === 1 && this.name === "samples" ? "sample" : this.name;
    const time = sign + this.brief(weight);

    if (this.name === "microseconds")
      return time;
    if (this.name === "count")
      return `${sign}${formatCount(weight)} ${weight === 1 ? "time" : "times"}`;
    return `${sign}${formatCount(weight)} ${name}${this.nsec ? ` (${time})` : ""}`;
  }
}
