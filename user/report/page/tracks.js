// SPDX-License-Identifier: BSD-2-Clause
// The rows of the timeline. A new kind of row is another Track, and a line in makeTracks().
import { themeColour } from "./dom.js";
import { formatDuration, formatInstant } from "./unit.js";
/** @import { Surface } from "./dom.js" */
/** @import { Profile, Time } from "./profile.js" */
/** @import { Highlight } from "./search.js" */
/** @import { ThreadSet } from "./state.js" */
/** @import { ThreadGroup } from "./threads.js" */
/** @import { Tip } from "./tooltip.js" */

const THREAD_TRACKS = 6;
const NARROWEST_BAR = 4;
// With fewer samples to a bar, its height would mostly show how they happened to fall.
const PERIODS_IN_BAR = 5;

/**
 * @typedef {object} Track
 * @property {string} name
 * @property {number} height
 * @property {ThreadSet} [threads] What a click on its name chooses.
 * @property {(surface: Surface, top: number, scale: number) => void} paint
 *   The scale is in pixels a tick.
 * @property {(tick: number) => Tip | null} describe
 */

/**
 * @param {Time} time
 * @returns {Track}
 */
function axisTrack({ tick, first, ticks }) {
  /** @type {Track["paint"]} */
  const paint = (surface, top, scale) => {
    const least = Math.max(80 / scale, 1) * tick, power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);

    for (let at = Math.ceil(first * tick / step) * step; at < (first + ticks) * tick; at += step) {
      const x = (at / tick - first) * scale, text = formatInstant(at);

      surface.fill(themeColour("line"), x, top + 2, 1, 14);
      if (x + 4 + surface.context.measureText(text).width < ticks * scale)
        surface.write(themeColour("dim"), text, x + 4, top + 9, 76);
    }
  };

  return { name: "", height: 18, paint, describe: () => null };
}

/** Weight over time, in bars that are stacked by the kind of code that ran. */
class ActivityTrack {
  /**
   * @param {Profile} profile
   * @param {Time} time
   * @param {number} barTicks
   * @param {ThreadSet} [threads]
   */
  constructor(profile, time, barTicks, threads) {
    this.profile = profile;
    this.time = time;
    this.barTicks = barTicks;
    this.barOfTick = Int32Array.from({ length: time.ticks }, (_, tick) => tick / barTicks);
    this.threads = threads;
    this.name = threads?.name ?? "Samples";
    this.height = threads ? 16 : 40;
    this.sums = new Float64Array(Math.ceil(time.ticks / barTicks));
    /** By shade, and last, what is not highlighted. */
    this.layers = [...profile.shades, null].map(() => this.sums.slice());
    /** The weight that fills the height. */
    this.peak = 0;
  }

  /**
   * @param {number} site
   * @param {number} layer
   */
  add(site, layer) {
    const { firstCell, cellTick, cellWeight } = this.time, bars = this.layers[layer];
    const { barOfTick } = this;

    for (let cell = firstCell[site], end = firstCell[site + 1]; cell < end; cell++)
      bars[barOfTick[cellTick[cell]]] += cellWeight[cell];
  }

  /** After the last site. Returns the highest bar. */
  addUp() {
    this.sums = this.sums.map((_, bar) => this.layers.reduce((sum, bars) => sum + bars[bar], 0));
    return Math.max(...this.sums);
  }

  /** @type {Track["paint"]} */
  paint = (surface, top, scale) => {
    const colours = [...this.profile.shades.map((shade) => shade.colour), themeColour("narrow")];
    const width = this.barTicks * scale, room = this.height - 2;

    surface.fill(themeColour("panel"), 0, top, this.time.ticks * scale, room);
    this.sums.forEach((sum, bar) => {
      // A single sample still shows.
      const rise = Math.max(room / this.peak, 1 / sum);
      let y = top + room;

      this.layers.forEach((bars, layer) => {
        if (!bars[bar])
          return;
        y -= bars[bar] * rise;
        surface.fill(colours[layer], bar * width, y, width, bars[bar] * rise);
      });
    });
  };

  /** @type {Track["describe"]} */
  describe = (tick) => {
    const { time, barTicks, profile: { unit } } = this, bar = Math.floor(tick / barTicks);
    const start = (time.first + bar * barTicks) * time.tick, length = barTicks * time.tick;
    const rows = [["Total", unit.full(this.sums[bar])]];

    if (unit.nsec)
      rows.push(["Threads", (this.sums[bar] * unit.nsec / length).toFixed(1)]);
    return {
      heading: this.name,
      note: [`${formatDuration(length)} from ${formatInstant(start)}`],
      rows,
    };
  };
}

/**
 * @param {Profile} profile
 * @param {Time} time
 * @param {object} shown
 * @param {Uint8Array} shown.sites For the first track.
 * @param {Uint8Array} shown.threadSites For the others, which stay when one of them is chosen.
 * @param {ThreadGroup[]} shown.threads The busiest first.
 * @param {Highlight | null} shown.highlight
 * @param {number} width In pixels.
 * @returns {Track[]}
 */
export function makeTracks(profile, time, { sites, threadSites, threads, highlight }, width) {
  const barTicks = Math.ceil(Math.min(time.ticks, Math.max(
    NARROWEST_BAR * time.ticks / width, PERIODS_IN_BAR * time.period / time.tick)));
  const overall = new ActivityTrack(profile, time, barTicks);
  /** @type {Map<number, ActivityTrack>} */
  const byThread = new Map();
  const busiest = threads.slice(0, threads.length > 1 ? THREAD_TRACKS : 0).map((group) => {
    const track = new ActivityTrack(profile, time, barTicks, group);

    group.members.forEach((thread) => byThread.set(thread, track));
    return track;
  });

  profile.sites.node.forEach((node, site) => {
    const layer = highlight && !highlight.nodes[node] ? profile.shades.length :
      profile.labels.shade[profile.nodes.label[node]];

    if (sites[site])
      overall.add(site, layer);
    if (threadSites[site])
      byThread.get(profile.sites.thread[site])?.add(site, layer);
  });
  const threadPeak = Math.max(...busiest.map((track) => track.addUp()));

  overall.peak = overall.addUp();
  for (const track of busiest)
    track.peak = threadPeak;
  return [axisTrack(time), overall, ...busiest];
}
