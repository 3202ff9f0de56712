// SPDX-License-Identifier: BSD-2-Clause
// Keeps the state in the fragment of the URL, so that Back, reloading and sharing work. It holds
// names and seconds, never the profile's own numbers, and only what differs from the defaults.
// Anyone can write a URL: whatever in it this profile does not have is ignored.
import { FRAME_CHOICES } from "./data.js";
import { isCostlyPattern } from "./search.js";
import { NONE } from "./state.js";
/** @import { Profile } from "./profile.js" */
/** @import { State, ThreadSet, TickRange, Update } from "./state.js" */

// Browsers refuse a page that rewrites its URL many times a second.
const REWRITE_DELAY_MS = 300;
// Firefox refuses a URL of a megabyte.
const LONGEST_FRAGMENT = 500000;

/** The parameters that typing changes, and those that dragging does, by the control's id. */
const GESTURE_KEYS = new Map([
  ["search", ["search", "zoom", "row", "kind"]], ["tracks", ["time"]],
]);

/**
 * @typedef {object} Names What the names in a URL stand for.
 * @property {(state: State) => Profile} profile
 * @property {boolean} offersThreads
 * @property {(state: State) => ThreadSet[]} processes
 * @property {(state: State) => ThreadSet[]} threads
 */

/**
 * How one field of the state is spelled. A parameter can be repeated, so it has a list of texts.
 * @template T
 * @typedef {object} Parameter
 * @property {string} key
 * @property {(value: T, state: State) => string[]} write
 * @property {(texts: string[], state: State) => T | undefined} read
 *   The state has the fields that were read before this one.
 */

/**
 * @param {string} key
 * @returns {Parameter<boolean>}
 */
function flagParameter(key) {
  return {
    key,
    write: (value) => [value ? "1" : "0"],
    read: ([text]) => text === "1" ? true : text === "0" ? false : undefined,
  };
}

/**
 * @param {string} key
 * @returns {Parameter<string>}
 */
function textParameter(key) {
  return { key, write: (text) => [text], read: ([text]) => text };
}

/**
 * @param {string} key
 * @param {string[]} words
 * @returns {Parameter<string>}
 */
function wordParameter(key, words) {
  return { key, write: (word) => [word], read: ([text]) => words.find((word) => word === text) };
}

/**
 * @param {string} key
 * @param {(state: State) => ThreadSet[]} list
 * @returns {Parameter<ThreadSet | null>}
 */
function threadsParameter(key, list) {
  return {
    key,
    write: (set) => set ? [set.name] : [],
    read: ([text], state) => list(state).find(({ name }) => name === text),
  };
}

/**
 * @param {string} key
 * @param {Names} names
 * @returns {Parameter<TickRange | null>}
 */
function rangeParameter(key, names) {
  return {
    key,
    write: (range, state) => {
      const { time } = names.profile(state);

      if (!range || !time)
        return [];
      return [[range.from, range.to].map((at) => (time.first + at) * time.tick / 1e9).join("-")];
    },
    read: ([text], state) => {
      const { time } = names.profile(state);

      if (!time)
        return null;
      const [from, to] = text.split("-").map((seconds) =>
        Math.max(0, Math.min(Math.round(+seconds * 1e9 / time.tick) - time.first, time.ticks)));

      return from < to ? { from, to } : null;
    },
  };
}

/**
 * A label is its name, and then its shade after a ";", as two labels can have one name.
 * @param {Profile} profile
 * @param {number} label
 */
function spellLabel(profile, label) {
  return `${profile.labels.name[label]};${profile.shadeOf(label).name.split(",")[0]}`;
}

/**
 * The labels of the texts, up to the first text that has none.
 * @param {Profile} profile
 * @param {string[]} texts
 */
function readLabels(profile, texts) {
  const known = new Map(profile.labels.name.map((_, label) => [spellLabel(profile, label), label]));
  const labels = texts.map((text) => known.get(text) ?? NONE);

  return labels.includes(NONE) ? labels.slice(0, labels.indexOf(NONE)) : labels;
}

/**
 * @param {string} key
 * @param {Names} names
 * @returns {Parameter<number>}
 */
function functionParameter(key, names) {
  return {
    key,
    write: (label, state) => label === NONE ? [] : [spellLabel(names.profile(state), label)],
    read: (texts, state) => {
      const profile = names.profile(state);

      return readLabels(profile, texts)
        .find((label) => profile.hasLabel[label] && profile.isFunction(label));
    },
  };
}

/**
 * Every field of the state, in the order of reading. A null is for a field that is not a choice.
 * @param {Names} names
 * @returns {{ [Field in keyof State]: Parameter<State[Field]> | null }}
 */
function listParameters(names) {
  const { profile } = names;

  return {
    frames: wordParameter("frames", FRAME_CHOICES),
    lines: flagParameter("lines"),
    byThread: names.offersThreads ? flagParameter("threads") : null,
    value: textParameter("value"),
    showsIdle: flagParameter("idle"),
    process: threadsParameter("process", names.processes),
    thread: threadsParameter("thread", names.threads),
    range: rangeParameter("time", names),
    window: rangeParameter("window", names),
    hiddenStates: {
      key: "hide",
      write: (bits, state) =>
        profile(state).states.filter((_, i) => bits >> i & 1).map(({ name }) => name),
      read: (texts, state) => profile(state).presentStates &
        profile(state).states.reduce((bits, { name }, i) => bits | +texts.includes(name) << i, 0),
    },
    widths: wordParameter("widths", ["both", "before", "after"]),
    inverted: flagParameter("invert"),
    sort: textParameter("sort"),
    reversed: flagParameter("reverse"),
    showsTable: flagParameter("table"),
    showsTimeline: flagParameter("timeline"),
    dark: flagParameter("dark"),
    query: textParameter("search"),
    holdsPattern: null,
    shade: {
      key: "kind",
      write: (shade, state) => shade === NONE ? [] : [profile(state).shades[shade].name],
      read: ([text], state) => profile(state).shades.findIndex(({ name }) => name === text),
    },
    row: {
      ...textParameter("row"),
      read: ([text], state) => profile(state).rows.byName.has(text) ? text : undefined,
    },
    focus: functionParameter("focus", names),
    zoom: {
      key: "zoom",
      write: (labels, state) => labels.map((label) => spellLabel(profile(state), label)),
      read: (texts, state) => readLabels(profile(state), texts),
    },
  };
}

/**
 * The focused control, if it is one that changes the state in many small steps, and if it can have
 * made this change. Otherwise "".
 * @param {string} before
 * @param {string} after
 */
function gestureOf(before, after) {
  const control = document.activeElement?.id ?? "", keys = GESTURE_KEYS.get(control);
  /** @param {string} fragment */
  const rest = (fragment) =>
    fragment.split("&").filter((part) => part && !keys?.includes(part.split("=")[0])).join();

  return keys && rest(before) === rest(after) ? control : "";
}

export class Address {
  /** The fragment of the state that was last shown, whether or not the URL has it yet. */
  #fragment = "";
  /** The control whose changes go into the newest entry of the history. */
  #gesture = "";
  /** The query, if the user has run it. Its entry of the history keeps it, and a link cannot. */
  #trustedQuery = "";
  #timer = 0;
  #profile;
  #parameters;
  #defaults;

  /**
   * @param {Names} names
   * @param {() => State} defaults
   * @param {Update} update
   */
  constructor(names, defaults, update) {
    this.#parameters =
      /** @type {[keyof State, Parameter<unknown>][]} */
      (Object.entries(listParameters(names)).filter(([, parameter]) => parameter));
    this.#profile = names.profile;
    this.#defaults = defaults;
    addEventListener("popstate", () => update(this.read()));
    for (const type of ["pointerdown", "focusin"])
      addEventListener(type, () => this.#endGesture());
  }

  /** The state that the URL asks for. */
  read() {
    const given = new URLSearchParams(location.hash.slice(1)), state = this.#defaults();

    for (const [field, { key, read }] of this.#parameters) {
      const value = given.has(key) ? read(given.getAll(key), state) : undefined;

      if (value !== undefined)
        Object.assign(state, { [field]: value });
    }
    state.holdsPattern = Boolean(state.query) && state.query !== history.state &&
      isCostlyPattern(state.query, this.#profile(state));
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#gesture = "";
    this.#fragment = this.#spell(state);
    return state;
  }

  /**
   * Adds an entry to the history if the state has changed. Typing a query makes one entry in all,
   * and so does moving the range.
   * @param {State} state
   */
  write(state) {
    const fragment = this.#spell(state), last = this.#fragment;

    if (fragment === last)
      return;
    const gesture = gestureOf(last, fragment), trustedQuery = state.holdsPattern ? "" : state.query;

    if (gesture && gesture === this.#gesture) {
      this.#timer ||= setTimeout(() => this.#rewrite(), REWRITE_DELAY_MS);
    } else {
      this.#endGesture();
      history.pushState(trustedQuery, "", `#${fragment}`);
    }
    this.#fragment = fragment;
    this.#trustedQuery = trustedQuery;
    this.#gesture = gesture;
  }

  #rewrite() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    history.replaceState(this.#trustedQuery, "", `#${this.#fragment}`);
  }

  #endGesture() {
    if (this.#timer)
      this.#rewrite();
    this.#gesture = "";
  }

  /** @param {State} state */
  #spell(state) {
    const defaults = this.#defaults(), parts = new URLSearchParams();

    for (const [field, { key, write }] of this.#parameters)
      if (state[field] !== defaults[field])
        write(state[field], state).forEach((text) => parts.append(key, text));
    // The zoom is last, so a cut only leaves it less deep.
    return parts.toString().replaceAll("%3B", ";").slice(0, LONGEST_FRAGMENT);
  }
}
