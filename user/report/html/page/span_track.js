// SPDX-License-Identifier: BSD-2-Clause
// A row of the timeline with one thread's states, pauses for GC, or runs of fibers.
import { swatch, themeColour } from "./dom.js";
import { SLEEPING } from "./profile.js";
import { formatCount, formatDuration, formatInstant, formatShare } from "./unit.js";
/** @import { Lane, Span } from "./data.js" */
/** @import { Surface } from "./dom.js" */
/** @import { Profile, Time } from "./profile.js" */
/** @import { ThreadSet } from "./state.js" */
/** @import { Tip } from "./tooltip.js" */
/** @import { Track } from "./tracks.js" */

// As in spans.h.
export const LANE_STATES = 0;
const LANE_GC = 1;
const SEVERAL_FIBERS = 0;
const ROOT_FIBER = 1;

const FIBER_COLOURS = ["#74b9f5", "#f5c451", "#8fd3cf", "#f0a37f", "#c3a6f5", "#b5d66b"];
// How near to a span the pointer must be, in pixels.
const SPAN_REACH = 2;

/** @param {number} fiber */
function fiberName(fiber) {
  return fiber === SEVERAL_FIBERS ? "Several fibers" :
    fiber === ROOT_FIBER ? "Root fiber" : `Fiber ${fiber}`;
}

export class SpanTrack {
  /** Pixels per nanosecond, as last painted. */
  #zoom = 1;

  /**
   * @param {Profile} profile
   * @param {Time} time
   * @param {Lane} lane
   * @param {ThreadSet} owner
   * @param {number} hiddenStates
   */
  constructor(profile, time, { kind, spans }, owner, hiddenStates) {
    this.profile = profile;
    this.origin = time.first * time.tick;
    this.time = time;
    this.kind = kind;
    this.owner = owner;
    this.isPart = kind !== LANE_STATES;
    this.threads = this.isPart ? undefined : owner;
    this.name = !this.isPart ? owner.name : kind === LANE_GC ? "GC" : "fibers";
    this.height = kind === LANE_GC ? 13 : 16;
    this.spans = this.isPart ? spans : spans.filter(({ value }) => !(hiddenStates >> value & 1));
  }

  /** @param {Span} span */
  #colour({ value }) {
    if (this.kind === LANE_STATES)
      return this.profile.states[value].colour;
    if (this.kind === LANE_GC)
      return this.profile.gcColour;
    return value > ROOT_FIBER ? FIBER_COLOURS[value % FIBER_COLOURS.length] : "#a9afb8";
  }

  /**
   * States with the same bounds are stacked by their shares, with sleep on top.
   * @param {Surface} surface
   * @param {number} bottom
   * @param {number} room
   */
  #paintStates(surface, bottom, room) {
    const { spans } = this;

    for (let i = 0; i < spans.length;) {
      const crowd = this.#crowdAt(i), { start, length } = spans[i];
      const whole = Math.max(length, crowd.reduce((sum, { share }) => sum + share, 0));
      let y = bottom;

      for (const span of crowd.sort((a, b) => +(a.value === SLEEPING) - +(b.value === SLEEPING))) {
        const rise = room * span.share / whole;

        y -= rise;
        surface.fill(this.#colour(span), (start - this.origin) * this.#zoom, y,
          length * this.#zoom, rise);
      }
      i += crowd.length;
    }
  }

  /** @type {Track["paint"]} */
  paint = (surface, top, scale) => {
    const room = this.height - 2;

    this.#zoom = scale / this.time.tick;
    surface.fill(themeColour("panel"), 0, top, this.time.ticks * scale, room);
    if (this.kind === LANE_STATES)
      return this.#paintStates(surface, top + room, room);
    for (const span of this.spans) {
      const x = (span.start - this.origin) * this.#zoom, width = span.length * this.#zoom;

      // A gap separates two runs of one fiber.
      surface.fill(this.#colour(span), x, top, Math.max(width - +(width > 3), 1), room);
      if (this.kind !== LANE_GC && span.value && width > 16)
        surface.write(this.profile.ink, span.value === ROOT_FIBER ? "root" : `${span.value}`,
          x + 3, top + room / 2 + 0.5, width - 5);
    }
  };

  /** @param {number} first */
  #crowdAt(first) {
    const { spans } = this;
    let end = first + 1;

    while (end < spans.length && spans[end].start === spans[first].start)
      end++;
    return spans.slice(first, end);
  }

  /**
   * @param {Span[]} crowd
   * @returns {Tip}
   */
  #describeStates(crowd) {
    const { states } = this.profile, [first] = crowd;
    const whole = Math.max(first.length, crowd.reduce((sum, { share }) => sum + share, 0));

    if (crowd.length === 1 && first.count === 1)
      return { heading: states[first.value].name, rows: [] };
    return {
      heading: crowd.every(({ count }) => count) ? "Short spans" : "Short spans, estimated",
      rows: crowd.map(({ value, share }) => [states[value].name, formatShare(share, whole)]),
    };
  }

  /** @type {Track["describe"]} */
  describe = (tick) => {
    const at = this.origin + tick * this.time.tick;
    let nearest = -1, least = SPAN_REACH / this.#zoom;

    this.spans.forEach(({ start, length }, i) => {
      const distance = Math.max(start - at, at - start - length, 0);

      if (distance < least)
        [nearest, least] = [i, distance];
    });
    if (nearest < 0)
      return null;
    const span = this.spans[nearest], { start, length, share, count, value } = span;
    const tip = this.kind === LANE_STATES ? this.#describeStates(this.#crowdAt(nearest)) : {
      heading: this.kind === LANE_GC ? "Garbage collection" : fiberName(value),
      rows: count > 1 ? [["Holds", `${formatCount(count)}, ${formatDuration(share)} in all`]] : [],
    };

    return {
      heading: tip.heading,
      note: [swatch(this.#colour(span)), this.owner.name],
      rows: [["Length", formatDuration(length)], ["From", formatInstant(start)], ...tip.rows],
    };
  };
}
