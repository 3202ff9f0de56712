// SPDX-License-Identifier: BSD-2-Clause
// What the colours mean: a kind of frame, or in a diff, a change.
import { element, find, setPressed, swatch } from "./dom.js";
import { NONE } from "./state.js";
import { formatShare } from "./unit.js";
/** @import { Profile } from "./profile.js" */
/** @import { Slice } from "./slice.js" */
/** @import { Update } from "./state.js" */

/**
 * Red for more and blue for less, and strongest for a frame that is new or gone.
 * @param {number} before
 * @param {number} after
 */
export function changeColour(before, after) {
  const change = (after - before) / (Math.max(before, after) || 1);
  const deepest = change > 0 ? [240, 96, 84] : [80, 152, 240], unchanged = 226;

  return `rgb(${deepest.map((part) =>
    Math.round(unchanged + (part - unchanged) * Math.abs(change))).join(" ")})`;
}

function changeLegend() {
  /** @type {[string, number, number][]} */
  const steps =
    [["gone", 1, 0], ["halved", 2, 1], ["same", 1, 1], ["doubled", 1, 2], ["new", 0, 1]];

  return steps.map(([name, before, after]) =>
    element("span", {}, swatch(changeColour(before, after)), name));
}

export class Legend {
  #chosen = NONE;

  /**
   * @param {Profile} profile
   * @param {Update} update
   */
  constructor(profile, update) {
    this.entries = profile.shades.map(({ name, colour }, shade) => {
      const share = element("span", { className: "dim" });
      const button = element("button", {
        title: "The share of samples taken in such frames. Click to highlight them",
        onclick: () => update({ shade: shade === this.#chosen ? NONE : shade, row: "" }),
      }, swatch(colour), name, share);

      return { button, share };
    });
    find("#legend").append(
      ...profile.isDiff ? changeLegend() : this.entries.map((entry) => entry.button));
  }

  /**
   * @param {Profile} profile
   * @param {Slice} slice
   * @param {number} chosen
   */
  show({ shades, labels, hasLabel }, { drawn }, chosen) {
    const weights = shades.map(() => 0), isInView = shades.map(() => 0);

    this.#chosen = chosen;
    labels.shade.forEach((shade, label) => {
      weights[shade] += drawn.labels.self[label];
      isInView[shade] |= hasLabel[label];
    });
    this.entries.forEach(({ button, share }, shade) => {
      share.textContent = weights[shade] ? ` ${formatShare(weights[shade], drawn.sum)}` : "";
      button.hidden = !isInView[shade];
      setPressed(button, shade === chosen);
    });
  }
}
