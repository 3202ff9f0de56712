// SPDX-License-Identifier: BSD-2-Clause
// The buttons that show and hide each state of a thread. They are the timeline's legend too.
import { element, find, setPressed, swatch } from "./dom.js";
import { formatShare } from "./unit.js";
/** @import { Profile } from "./profile.js" */
/** @import { Update } from "./state.js" */

export class StateSwitch {
  #hidden = 0;

  /**
   * @param {Profile} profile
   * @param {Update} update
   */
  constructor({ states, sites, presentStates, hasWaits, isDiff }, update) {
    const weights = states.map(() => 0), whole = sites.weight.reduce((sum, add) => sum + add, 0);

    sites.state.forEach((state, site) => {
      weights[state] += sites.weight[site];
    });
    this.entries = states.map(({ name, colour }, state) => {
      const bit = 1 << state, share = ` ${formatShare(weights[state], whole)}`;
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
      }, ...isDiff ? [name] : [swatch(colour), name, element("span", { className: "dim" }, share)]);

      return { bit, button };
    }).filter(({ bit }) => presentStates & bit);
    find("#states").hidden = !hasWaits;
    find("#states").append(...this.entries.map(({ button }) => button));
  }

  /** @param {number} hidden */
  show(hidden) {
    this.#hidden = hidden;
    for (const { bit, button } of this.entries)
      setPressed(button, !(hidden & bit));
  }
}
