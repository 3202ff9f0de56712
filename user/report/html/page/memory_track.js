// SPDX-License-Identifier: BSD-2-Clause
// The row of the timeline with the resident size of the chosen processes.
import { themeColour } from "./dom.js";
import { formatInstant, formatSize } from "./unit.js";
/** @import { Series } from "./data.js" */
/** @import { Time } from "./profile.js" */
/** @import { TickRange } from "./state.js" */
/** @import { Track } from "./tracks.js" */

const PROCESSES_IN_TIP = 5;

/**
 * Adds to each tick the largest size that a series had during that tick.
 * @param {Float64Array} sums
 * @param {Time} time
 * @param {Series} series
 */
function addSizes(sums, { tick, first }, { times, sizes }) {
  for (let at = 0, next = 0; at < sums.length; at++) {
    let most = sizes[next - 1] ?? 0;

    for (; times[next] < (first + at + 1) * tick; next++)
      most = Math.max(times[next] > (first + at) * tick ? most : 0, sizes[next]);
    sums[at] += most;
  }
  return sums;
}

export class MemoryTrack {
  height = 34;

  /**
   * @param {Time} time
   * @param {Series[]} processes
   * @param {Series | null} sum The sum of the series, if it is known exactly.
   */
  constructor(time, processes, sum) {
    this.time = time;
    this.processes = processes;
    this.sizes = new Float64Array(time.ticks);
    for (const series of sum ? [sum] : processes)
      addSizes(this.sizes, time, series);
    this.peak = Math.max(...this.sizes);
    this.name = this.nameIn(null);
  }

  /** @param {TickRange | null} range */
  nameIn(range) {
    return `Memory\npeak ${formatSize(Math.max(0, ...this.sizes.slice(range?.from, range?.to)))}`;
  }

  /** @type {Track["paint"]} */
  paint = (surface, top, scale) => {
    const room = this.height - 2, width = this.time.ticks * scale;
    const area = themeColour("memory"), edge = themeColour("memory-edge");
    const rises = this.sizes.map((size) => size && Math.max(1, (room - 1) * size / this.peak));

    surface.fill(themeColour("panel"), 0, top, width, room);
    rises.forEach((rise, at) => surface.fill(area, at * scale, top + room - rise, scale, rise));
    rises.forEach((rise, at) => {
      const before = rises[at - 1] ?? rise;

      if (rise)
        surface.fill(edge, at * scale, top + room - rise, Math.max(scale, 1), 1);
      if (rise !== before)
        surface.fill(edge, at * scale, top + room - Math.max(rise, before), 1,
          Math.abs(rise - before));
    });
  };

  /** @type {Track["describe"]} */
  describe = (tick) => {
    const { time, processes } = this, at = Math.floor(tick);
    const here = { ...time, first: time.first + at };
    const parts = (processes.length > 1 ? processes : [])
      .map((series) => ({ series, size: addSizes(new Float64Array(1), here, series)[0] }))
      .filter(({ size }) => size).sort((a, b) => b.size - a.size).slice(0, PROCESSES_IN_TIP);

    return {
      heading: `${formatSize(this.sizes[at])} resident`,
      note: [`at ${formatInstant(here.first * time.tick)}`],
      rows: parts.map(({ series, size }) => [`${series.name}/${series.pid}`, formatSize(size)]),
    };
  };
}
