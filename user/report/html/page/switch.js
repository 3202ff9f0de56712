// SPDX-License-Identifier: BSD-2-Clause
// The buttons that show and hide each state of a thread, and the idle threads' waits. They are the
// timeline's legend too. Their figures follow every choice but their own.
import { element, find, setPressed, swatch } from "./dom.js";
import { chooseSites, siteWeightsIn } from "./slice.js";
import { memo } from "./state.js";
import { formatShare } from "./unit.js";
/** @import { Profile } from "./profile.js" */
/** @import { State, Update } from "./state.js" */

/**
 * @param {Profile} profile
 * @param {Uint8Array} chosen By site, like the weights.
 * @param {Float64Array} weights
 * @param {boolean} showsIdle
 */
function sumStates({ states, sites }, chosen, weights, showsIdle) {
  const byState = states.map(() => 0), idleThreads = new Set();
  let idle = 0;

  for (let site = 0; site < weights.length; site++) {
    const weight = chosen[site] * weights[site];

    if (showsIdle || !sites.isIdle[site])
      byState[sites.state[site]] += weight;
    if (weight && sites.isIdle[site]) {
      idle += weight;
      idleThreads.add(sites.thread[site]);
    }
  }
  return { byState, idle, idleThreads: idleThreads.size };
}

export class StateSwitch {
  #hidden = 0;
  #showsIdle = false;
  #sites = memo(chooseSites);
  #sums = memo(sumStates);

  /**
   * @param {Profile} profile
   * @param {Update} update
   */
  constructor({ states, presentStates, hasWaits, isDiff }, update) {
    this.entries = states.map(({ name, colour }, state) => {
      const bit = 1 << state, share = element("span", { className: "dim" });
      const button = element("button", {
        title: "Hide or show this state. Double-click, or press Shift+Enter, to show no other",
        onclick: () => update({ hiddenStates: this.#hidden ^= bit }),
        onkeydown: (event) => {
          if (event.key !== "Enter" || !event.shiftKey)
            return;
          event.preventDefault();
          update({ hiddenStates: presentStates & ~bit });
        },
        ondblclick: () => update({ hiddenStates: presentStates & ~bit }),
      }, ...isDiff ? [name] : [swatch(colour), name, share]);

      return { state, button, share };
    }).filter(({ state }) => presentStates >> state & 1);
    this.idleText = element("span", { className: "dim" });
    this.idleButton = element("button", {
      title: "Each of these threads was in one wait for the whole run",
      onclick: () => update({ showsIdle: !this.#showsIdle }),
    });
    this.idle = element("div", { id: "idle" }, this.idleText, this.idleButton);
    find("#states").hidden = !hasWaits;
    find("#states").append(...this.entries.map(({ button }) => button), this.idle);
  }

  /**
   * @param {Profile} profile
   * @param {State} state
   */
  show(profile, { hiddenStates, showsIdle, focus, process, thread, range }) {
    if (!profile.hasWaits)
      return;
    const { byState, idle, idleThreads } = this.#sums(profile,
      this.#sites(profile, true, focus, 0, process, thread), siteWeightsIn(profile, range),
      showsIdle);
    const whole = byState.reduce((sum, weight) => sum + weight);

    this.#hidden = hiddenStates;
    this.#showsIdle = showsIdle;
    for (const { state, button, share } of this.entries) {
      share.textContent = ` ${formatShare(byState[state], whole)}`;
      setPressed(button, !(hiddenStates >> state & 1));
    }
    this.idle.hidden = !idle;
    this.idleText.textContent = `Idle, and ${showsIdle ? "counted in" : "summed apart"}: ` +
      `${profile.unit.full(idle)} of ${idleThreads} thread${idleThreads === 1 ? "" : "s"}`;
    this.idleButton.textContent = showsIdle ? "Hide" : "Show";
  }
}
