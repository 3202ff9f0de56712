// SPDX-License-Identifier: BSD-2-Clause
// The switches for --frames, --lines, --threads and the value, and the view that they choose.
import { element, find, setPressed } from "./dom.js";
import { Profile } from "./profile.js";
import { NONE, memo } from "./state.js";
/** @import { PageData } from "./data.js" */
/** @import { State, Update } from "./state.js" */

/**
 * @param {string} title
 * @param {string[]} names
 * @param {(name: string) => void} choose
 */
function viewMenu(title, names, choose) {
  const menu = document.createElement("select");

  Object.assign(menu, { id: title.toLowerCase(), ariaLabel: title, hidden: names.length < 2 });
  menu.append(...names.map((name) => new Option(`${title}: ${name}`, name)));
  menu.onchange = () => choose(menu.value);
  return menu;
}

export class ViewSwitches {
  #profileOf = memo((/** @type {ConstructorParameters<typeof Profile>} */ ...args) =>
    new Profile(...args));
  #data;

  /**
   * @param {PageData} data
   * @param {Readonly<State>} state Kept current by the caller.
   * @param {Update} update
   */
  constructor(data, state, update) {
    /** @param {Partial<State>} change */
    const choose = (change) => update({ ...change, ...this.#carryOver({ ...state, ...change }) });

    this.#data = data;
    this.frames = viewMenu("Frames", data.frameChoices, (frames) => choose({ frames, zoom: [] }));
    this.value = viewMenu("Value", data.valueNames, (value) => choose({ value }));
    this.lines = element("button", {
      id: "lines", title: "Give each source line a frame", hidden: !data.hasLines,
      onclick: () => choose({ lines: !state.lines, zoom: [] }),
    }, "Lines");
    this.byThread = element("button", {
      id: "by-thread", title: "Give each thread a frame, and rows of its own",
      hidden: !data.hasThreads && !data.firstView.byThread,
      onclick: () => choose({ byThread: !state.byThread, zoom: [] }),
    }, "Threads");
    find("#views").append(this.value, this.frames, this.lines, this.byThread);
  }

  /** @param {State} state */
  profileOf({ frames, lines, byThread, value }) {
    return this.#profileOf(this.#data, frames, lines, byThread, value);
  }

  /** Whether the user can turn the threads' frames on and off. */
  get offersThreads() {
    return !this.byThread.hidden;
  }

  /**
   * The focus and the chosen row stay if the new view has them.
   * @param {State} state
   */
  #carryOver(state) {
    const { hasLabel, labels, rows } = this.profileOf(state), { focus, row } = state;

    return {
      focus: [focus, labels.function[focus]].find((label) => hasLabel[label]) ?? NONE,
      row: rows.byName.has(row) ? row : "",
    };
  }

  /** @param {State} state */
  show({ frames, lines, byThread, value }) {
    const { frameChoices, valueNames, firstView } = this.#data;

    this.frames.value = frameChoices.includes(frames) ? frames : firstView.frames;
    this.value.value = valueNames.includes(value) ? value : firstView.value;
    setPressed(this.lines, lines);
    setPressed(this.byThread, byThread);
  }
}
