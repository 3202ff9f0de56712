// SPDX-License-Identifier: BSD-2-Clause
// The rows of the timeline. A new kind of row is another Track, and a line in makeTracks().
import { themeColour } from "./dom.js";
import { MemoryTrack } from "./memory_track.js";
import { SLEEPING } from "./profile.js";
import { LANE_STATES, SpanTrack } from "./span_track.js";
import { NONE } from "./state.js";
import { formatDuration, formatInstant, formatShare } from "./unit.js";
/** @import { Surface } from "./dom.js" */
/** @import { Profile, Time } from "./profile.js" */
/** @import { Highlight } from "./search.js" */
/** @import { State, ThreadSet, TickRange } from "./state.js" */
/** @import { ThreadGroup } from "./threads.js" */
/** @import { Tip } from "./tooltip.js" */

const THREAD_TRACKS = 6;
const NARROWEST_BAR = 4;
// With fewer samples to a bar, its height would mostly show how they happened to fall.
const PERIODS_IN_BAR = 5;

/**
 * @typedef {object} Track
 * @property {string} name It may have several lines.
 * @property {(range: TickRange | null) => string} [nameIn] If its name has a figure.
 * @property {number} height
 * @property {ThreadSet} [threads] What a click on its name chooses.
 * @property {boolean} [isPart] Whether it belongs to the thread in the track above.
 * @property {(surface: Surface, top: number, scale: number) => void} paint
 *   The scale is in pixels per tick.
 * @property {(tick: number) => Tip | null} describe The tick has a fraction.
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

/** Weight over time, in bars that are stacked by state, or by the kind of code that ran. */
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
    this.name = threads?.name ?? (profile.hasWaits ? "All threads" : "Samples");
    this.height = threads ? 16 : 40;
    this.sums = new Float64Array(Math.ceil(time.ticks / barTicks));
    this.colours = (profile.hasWaits ? profile.states : profile.shades).map(({ colour }) => colour);
    /** The bars of each colour. The last layer holds what is not highlighted. */
    this.layers = [...this.colours, null].map(() => this.sums.slice());
    /** The weight that fills the height. */
    this.peak = 0;
    this.showsMatches = false;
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

  /** @param {ActivityTrack} part */
  addTrack({ layers }) {
    layers.forEach((bars, layer) => bars.forEach((weight, bar) => {
      this.layers[layer][bar] += weight;
    }));
  }

  /** Call this after the last add(). Returns the highest bar. */
  addUp() {
    this.sums = this.sums.map((_, bar) => this.layers.reduce((sum, bars) => sum + bars[bar], 0));
    return Math.max(...this.sums);
  }

  /** @type {Track["paint"]} */
  paint = (surface, top, scale) => {
    const colours = [
      ...this.colours.map((colour) => this.showsMatches ? themeColour("match") : colour),
      themeColour("narrow"),
    ];
    const width = this.barTicks * scale, room = this.height - 2;
    const order = [...colours.keys()];

    // Sleep goes on top of the other states.
    if (this.profile.hasWaits)
      order.splice(-1, 0, ...order.splice(SLEEPING, 1));

    surface.fill(themeColour("panel"), 0, top, this.time.ticks * scale, room);
    this.sums.forEach((sum, bar) => {
      // A single sample still shows.
      const rise = Math.max(room / this.peak, 1 / sum);
      let y = top + room;

      for (const layer of order.filter((id) => this.layers[id][bar])) {
        const height = this.layers[layer][bar] * rise;

        surface.fill(colours[layer], bar * width, y -= height, width, height);
      }
    });
  };

  /** @type {Track["describe"]} */
  describe = (tick) => {
    const { time, barTicks, profile: { unit } } = this, bar = Math.floor(tick / barTicks);
    const start = (time.first + bar * barTicks) * time.tick, length = barTicks * time.tick;
    const rows = [["Total", unit.full(this.sums[bar])]];

    if (unit.nsec)
      rows.push(["Threads", (this.sums[bar] * unit.nsec / length).toFixed(1)]);
    this.profile.states.forEach(({ name }, state) => {
      if (this.profile.hasWaits && this.layers[state][bar])
        rows.push([name, formatShare(this.layers[state][bar], this.sums[bar])]);
    });
    return {
      heading: this.name,
      note: [`${formatDuration(length)} from ${formatInstant(start)}`],
      rows,
    };
  };
}

/**
 * The busiest threads, and the chosen one. Sleep does not count, or all would be equally busy.
 * An idle thread has a track only while its wait is shown.
 * @param {Profile} profile
 * @param {ThreadGroup[]} groups
 * @param {State} state
 */
function threadsWithTracks({ threads, sites }, groups, { thread: chosen, showsIdle }) {
  const awake = new Float64Array(threads.length);
  const idle = new Set();

  for (let site = 0; site < sites.thread.length; site++) {
    awake[sites.thread[site]] += sites.state[site] === SLEEPING ? 0 : sites.weight[site];
    if (sites.isIdle[site] && !showsIdle)
      idle.add(sites.thread[site]);
  }
  return groups.filter((group) => group === chosen || !group.members.every((id) => idle.has(id)))
    .map((group) => ({ group, weight: group.members.reduce((sum, id) => sum + awake[id], 0) }))
    .sort((a, b) => b.weight - a.weight).map(({ group }) => group)
    .filter((group, rank) => rank < THREAD_TRACKS || group === chosen);
}

/**
 * @param {Profile} profile
 * @param {Time} time
 * @param {(ThreadSet | null)[]} sets
 */
function memoryTracks({ memory: [sum, ...all], threads }, time, ...sets) {
  const pids = new Set(threads.filter((thread) => sets.every((set) => !set || set.has(thread)))
    .map(({ pid }) => pid));
  const chosen = sets.some(Boolean) ? all.filter(({ pid }) => pids.has(pid)) : all;

  if (!chosen.length)
    return [];
  return [new MemoryTrack(time, chosen, chosen.length === all.length ? sum : null)];
}

/**
 * @param {Profile} profile
 * @param {Time} time
 * @param {State} state
 * @param {object} shown
 * @param {Uint8Array} shown.sites The sites of the first track.
 * @param {Uint8Array} shown.threadSites Those of the threads' tracks, whichever thread is chosen.
 * @param {ThreadGroup[]} shown.threads The heaviest first.
 * @param {Highlight | null} shown.highlight
 * @param {number} width The width of all ticks together, in pixels.
 * @returns {Track[]}
 */
export function makeTracks(profile, time, state, shown, width) {
  const { sites, threadSites, threads, highlight } = shown;
  const barTicks = Math.ceil(Math.min(time.ticks, Math.max(
    NARROWEST_BAR * time.ticks / width, PERIODS_IN_BAR * time.period / time.tick)));
  const overall = new ActivityTrack(profile, time, barTicks);
  /** @type {Map<number, ActivityTrack>} */
  const byThread = new Map();
  const busiest = threadsWithTracks(profile, threads, state).map((group) => {
    const track = new ActivityTrack(profile, time, barTicks, group);

    group.members.forEach((thread) => byThread.set(thread, track));
    return { group, track };
  });

  profile.sites.node.forEach((node, site) => {
    const colour = profile.hasWaits ? profile.sites.state[site] :
      profile.labels.shade[profile.nodes.label[node]];
    const layer = highlight && !highlight.nodes[node] ? overall.colours.length : colour;
    const track = byThread.get(profile.sites.thread[site]);

    if (track ? threadSites[site] : sites[site])
      (track ?? overall).add(site, layer);
  });
  // A thread's track is added whole, so that its cells are read only once.
  for (const { group, track } of busiest)
    if (!state.thread || group === state.thread)
      overall.addTrack(track);
  const threadPeak = Math.max(...busiest.map(({ track }) => track.addUp()));
  const rows = busiest.flatMap(({ group, track }) => {
    // A span has no stack, so only bars can show what is highlighted or in focus.
    const lanes = profile.lanes.filter(({ thread, kind }) => group.members.includes(thread) &&
      (kind !== LANE_STATES || (!highlight && state.focus === NONE)));
    const needsBars = lanes[0]?.kind !== LANE_STATES && threads.length > 1;

    track.peak = threadPeak;
    track.showsMatches = Boolean(highlight);
    return [...needsBars ? [track] : [],
      ...lanes.map((lane) => new SpanTrack(profile, time, lane, group, state.hiddenStates))];
  });

  overall.peak = overall.addUp();
  overall.showsMatches = Boolean(highlight);
  return [
    axisTrack(time), overall, ...rows, ...memoryTracks(profile, time, state.process, state.thread),
  ];
}
