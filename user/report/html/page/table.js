// SPDX-License-Identifier: BSD-2-Clause
// The table of functions. In a diff it shows changes, and the largest in either direction go first.
import { element, find, swatch } from "./dom.js";
import { changeColour } from "./legend.js";
import { NONE } from "./state.js";
import { describeLabel, hideTooltip, showTooltip } from "./tooltip.js";
import { formatCount, formatShare, formatSigned } from "./unit.js";
/** @import { Profile } from "./profile.js" */
/** @import { Slice } from "./slice.js" */
/** @import { Update } from "./state.js" */

const ROWS_AT_FIRST = 100;

/** @typedef {"self" | "total"} Measure */

/**
 * @param {Slice} slice
 * @param {Measure} measure
 */
function tableValues({ drawn, diff }, measure) {
  return diff?.after.labels[measure].map((after, label) =>
    after - diff.before.labels[measure][label]) ?? drawn.labels[measure];
}

export class FunctionTable {
  /** @type {Measure | "name"} */
  #key = "self";
  #reversed = false;
  #chosen = NONE;
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  #redraw = () => {};
  #limit;
  #profile;
  #update;

  /**
   * @param {Profile} profile
   * @param {Update} update
   * @param {number} limit How many rows are shown at first, or 0 for the default.
   */
  constructor(profile, update, limit) {
    const mark = profile.isDiff ? "Δ " : "";

    this.#profile = profile;
    this.#update = update;
    this.#limit = limit || ROWS_AT_FIRST;
    this.headings = {
      self: this.#heading("self", `${mark}Self`),
      total: this.#heading("total", `${mark}Total`),
      name: this.#heading("name", "Function"),
    };
    find("thead").append(element("tr", {}, ...Object.values(this.headings)));
    find("table").classList.toggle("diff", profile.isDiff);
    find("tbody").onmouseleave = hideTooltip;
    find("#more").onclick = () => {
      this.#limit = Math.max(2 * this.#limit, ROWS_AT_FIRST);
      this.#redraw();
    };
  }

  /**
   * @param {Measure | "name"} key
   * @param {string} title
   */
  #heading(key, title) {
    const onclick = () => {
      this.#reversed = key === this.#key && !this.#reversed;
      this.#key = key;
      this.#redraw();
    };

    return element("th", {}, element("button", { onclick }, title));
  }

  /**
   * @param {Slice} slice
   * @param {Uint8Array | null} found The labels that the search lets through.
   */
  show(slice, found) {
    const values = { self: tableValues(slice, "self"), total: tableValues(slice, "total") };
    const sides = slice.diff ? [slice.diff.before, slice.diff.after] : [slice.drawn];
    const labels = [...values.self.keys()].filter((label) =>
      (!found || found[label]) && this.#profile.isFunction(label) &&
      sides.some((side) => side.labels.total[label]));

    this.#redraw = () => {
      const shown = this.#sort(labels, values).slice(0, this.#limit);

      this.#rows = new Map(shown.map((label) => [label, this.#row(label, slice, values)]));
      find("tbody").replaceChildren();
      this.#rows.forEach((row) => find("tbody").append(row));
      find("#more").hidden = labels.length === shown.length;
      find("#more").textContent = `Show more of ${formatCount(labels.length)}`;
      for (const [key, heading] of Object.entries(this.headings)) {
        const ascends = (key === "name") !== this.#reversed;

        heading.ariaSort = key !== this.#key ? null : ascends ? "ascending" : "descending";
      }
      this.choose(this.#chosen);
    };
    this.#redraw();
  }

  /** @param {number} chosen */
  choose(chosen) {
    this.#chosen = chosen;
    this.#rows.forEach((row, label) => row.classList.toggle("chosen", label === chosen));
  }

  /**
   * @param {number[]} labels
   * @param {Record<Measure, Float64Array>} values
   */
  #sort(labels, values) {
    const { name } = this.#profile.labels, sign = this.#reversed ? -1 : 1;

    if (this.#key === "name")
      return labels.sort((a, b) => name[a] < name[b] ? -sign : sign);
    const sizes = values[this.#key].map(Math.abs), totals = values.total.map(Math.abs);

    return labels.sort((a, b) => sign * (sizes[b] - sizes[a] || totals[b] - totals[a] || a - b));
  }

  /**
   * @param {number} value
   * @param {Slice} slice
   */
  #cell(value, { drawn, diff }) {
    const text = diff ? formatSigned(value, (size) => this.#profile.unit.brief(size)) :
      formatShare(value, drawn.sum);
    const className = !value ? "dim" : !diff ? "" : value > 0 ? "more" : "less";

    return element("td", { className }, text);
  }

  /**
   * @param {number} label
   * @param {Slice} slice
   * @param {Record<Measure, Float64Array>} values
   */
  #row(label, slice, values) {
    const profile = this.#profile, { diff } = slice;
    const colour = !diff ? profile.shadeOf(label).colour :
      changeColour(diff.before.labels.total[label], diff.after.labels.total[label]);
    const name = element("button", { className: "name" }, profile.labels.name[label]);
    const focus = element("button", {
      className: "focus",
      onclick: (event) => {
        event.stopPropagation();
        hideTooltip();
        this.#update({ focus: label, zoom: [], label: NONE });
      },
    }, "Focus");

    return element("tr", {
      onclick: () => this.#update({ label: label === this.#chosen ? NONE : label, shade: NONE }),
      onmousemove: (event) => showTooltip(describeLabel(profile, slice, label,
        (weights, measure) => weights.labels[measure][label]), event.x, event.y),
    }, this.#cell(values.self[label], slice), this.#cell(values.total[label], slice),
    element("td", {}, element("div", {}, swatch(colour), name, focus)));
  }
}
