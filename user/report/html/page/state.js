// SPDX-License-Identifier: BSD-2-Clause
// What the user has chosen. A part of the page changes it through an Update, and is then redrawn.
/** @import { Thread } from "./profile.js" */

/** Stands for no label, or no shade. */
export const NONE = -1;

/**
 * @typedef {{ name: string, has: (thread: Thread) => boolean }} ThreadSet
 * @typedef {{ from: number, to: number }} TickRange From one tick up to another.
 *
 * @typedef {object} State
 * @property {ThreadSet | null} process
 * @property {ThreadSet | null} thread
 * @property {TickRange | null} range
 * @property {TickRange | null} window What the timeline is zoomed in on.
 * @property {number} hiddenStates A bit for each state.
 * @property {number} focus The label whose calls are merged into the graph's root.
 * @property {number[]} zoom The labels from the graph's root to the frame that fills its width.
 * @property {string} query
 * @property {boolean} holdsPattern Whether the query is only text, until the user presses Enter.
 * @property {string} row The name of a row to highlight, in place of the query's matches.
 * @property {number} shade A shade to highlight, likewise.
 * @property {string} widths What a diff's widths show: "both", "before" or "after".
 * @property {string} frames As --frames: "mixed", "all", "interp" or "native".
 * @property {boolean} lines As --lines.
 * @property {boolean} byThread As --threads.
 * @property {string} value The name of one of the profile's values.
 * @property {boolean} showsIdle Whether the waits of idle threads count.
 * @property {string} sort The title of the table's column that orders the rows, in lower case.
 * @property {boolean} reversed Whether the smallest rows go first, or the last names.
 * @property {boolean} inverted
 * @property {boolean} showsTable
 * @property {boolean} showsTimeline
 * @property {boolean} dark
 *
 * @typedef {(change: Partial<State>) => void} Update
 */

/** @returns {State} */
export function initialState() {
  return {
    process: null, thread: null, range: null, window: null, hiddenStates: 0, focus: NONE, zoom: [],
    query: "", shade: NONE, widths: "both", inverted: false, showsTable: true,
    holdsPattern: false, row: "", frames: "mixed", lines: false, byThread: false, value: "",
    showsIdle: false, sort: "self", reversed: false,
    showsTimeline: !matchMedia("(max-width: 600px)").matches,
    dark: matchMedia("(prefers-color-scheme: dark)").matches,
  };
}

/**
 * Wraps a function so that it runs only when an argument differs from the last call's.
 * @template {unknown[]} A
 * @template R
 * @param {(...args: A) => R} compute
 * @returns {(...args: A) => R}
 */
export function memo(compute) {
  /** @type {{ args: A, result: R } | undefined} */
  let last;

  return (...args) => {
    if (!last || last.args.some((arg, i) => arg !== args[i]))
      last = { args, result: compute(...args) };
    return last.result;
  };
}
