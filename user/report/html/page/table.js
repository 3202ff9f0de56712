// SPDX-License-Identifier: BSD-2-Clause
// The table of functions. In a diff it shows changes, and the largest in either direction go first.
import { element, find, swatch } from "./dom.js";
import { changeColour } from "./legend.js";
import { RUNNING } from "./profile.js";
import { NONE } from "./state.js";
import { describeLabel, hideTooltip, showTooltip, showTooltipBeside } from "./tooltip.js";
import { difference, formatCount, formatShare, formatSigned } from "./unit.js";
/** @import { Profile } from "./profile.js" */
/** @import { Row } from "./rows.js" */
/** @import { Slice } from "./slice.js" */
/** @import { State, Update } from "./state.js" */

const ROWS_AT_FIRST = 100;

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {Float64Array} [values] By row. The column of names has none.
 * @property {string} [colour] That of its state, if it has one.
 */

/** @param {Column} column */
function keyOf({ title }) {
  return title.toLowerCase();
}

/**
 * Self, total, and in a single profile with waits, the part of self that each state has.
 * @param {Profile} profile
 * @param {Slice} slice
 * @returns {(Column & { values: Float64Array })[]}
 */
function numberColumns({ states }, { drawn, diff }) {
  if (diff) {
    /** @param {"self" | "total"} measure */
    const changes = (measure) => diff.after.rows[measure]
      .map((after, row) => difference(diff.before.rows[measure][row], after));

    return [
      { title: "Self", values: changes("self") }, { title: "Total", values: changes("total") },
    ];
  }
  const { self, total, byState } = drawn.rows;
  const parts = states
    .map(({ name, colour }, state) =>
      ({ title: name.replace(/.* /, ""), values: byState[state], colour }))
    .filter(({ values }) => values.some(Boolean));

  return [{ title: "Self", values: self }, { title: "Total", values: total },
    ...parts.some(({ values }) => values !== byState[RUNNING]) ? parts : []];
}

/**
 * A share of the slice, or in a diff, a change.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Profile} profile
 * @param {Slice} slice
 * @param {number} value
 */
export function figure(tag, { unit }, { drawn, diff }, value) {
  const made = element(tag, {},
    diff ? formatSigned(value, (size) => unit.brief(size)) : formatShare(value, drawn.sum));

  made.className = !value ? "dim" : !diff ? "" : value > 0 ? "more" : "less";
  return made;
}

/**
 * A call is seen from its caller, and stays highlighted there.
 * @param {Row} row
 */
export function focusOn({ name, caller, label }) {
  return { focus: caller || label || NONE, zoom: [], row: caller ? name : "" };
}

/**
 * A call has two halves, so that each can be cut if it is too long.
 * @param {Profile} profile
 * @param {Row} row
 */
function titleParts({ labels }, { title, caller, label }) {
  const callee = caller ? ` > ${labels.name[label]}` : "";

  return [title.slice(0, title.length - callee.length), callee]
    .map((text) => element("span", {}, text));
}

export class FunctionTable {
  #sortedBy = "self";
  #reversed = false;
  #chosen = "";
  /** @type {Map<string, HTMLElement>} Each row's button, by its name. */
  #buttons = new Map();
  #redraw = () => {};
  #limit;
  #update;

  /**
   * @param {Update} update
   * @param {number} limit How many rows are shown at first, or 0 for the default.
   */
  constructor(update, limit) {
    this.#update = update;
    this.#limit = limit || ROWS_AT_FIRST;
    find("tbody").onmouseleave = hideTooltip;
    find("#more").onclick = () => {
      this.#limit = Math.max(2 * this.#limit, ROWS_AT_FIRST);
      this.#redraw();
    };
  }

  /**
   * @param {Profile} profile
   * @param {Slice} slice
   * @param {Uint8Array | null} found The labels that the search lets through.
   * @param {State} state
   */
  show(profile, slice, found, { sort, reversed }) {
    const columns = numberColumns(profile, slice), { list } = profile.rows;
    const sides = slice.diff ? [slice.diff.before, slice.diff.after] : [slice.drawn];
    const rows = [...list.keys()].filter((row) =>
      (!found || found[list[row].label] || found[list[row].caller]) &&
      sides.some((side) => side.rows.total[row]));
    const headings = [...columns, { title: "Function" }];

    // A state has no column while nothing that is chosen is in that state.
    [this.#sortedBy, this.#reversed] =
      headings.some((column) => keyOf(column) === sort) ? [sort, reversed] : ["self", false];
    find("table").classList.toggle("diff", profile.isDiff);
    find("table").dataset.states = String(columns.filter(({ colour }) => colour).length);
    find("#functions").classList.toggle("waits", profile.hasWaits && !profile.isDiff);
    this.#redraw = () => this.#keepingFocus(() => {
      const shown = this.#sort(rows, list, columns).slice(0, this.#limit);

      this.#buttons.clear();
      find("thead").replaceChildren(element("tr", {},
        ...headings.map((column) => this.#heading(column, profile.isDiff))));
      find("tbody").replaceChildren();
      for (const row of shown)
        find("tbody").append(this.#row(profile, slice, columns, row));
      find("#more").hidden = rows.length === shown.length;
      find("#more").textContent = `Show more of ${formatCount(rows.length)}`;
      this.#setTabStop([...this.#buttons.values()][0]);
      this.choose(this.#chosen);
    });
    find("#functions").scrollTop = 0;
    this.#redraw();
  }

  /** @param {string} chosen The name of a row. */
  choose(chosen) {
    // The details may have opened over the row.
    if (chosen !== this.#chosen && this.#buttons.get(chosen) === document.activeElement)
      document.activeElement.scrollIntoView({ block: "nearest" });
    this.#chosen = chosen;
    this.#buttons.forEach((button, name) => {
      button.closest("tr")?.classList.toggle("chosen", name === chosen);
      button.ariaPressed = String(name === chosen);
    });
  }

  /**
   * The keyboard's focus stays on its heading or its row, or goes to the first row.
   * @param {() => void} redraw
   */
  #keepingFocus(redraw) {
    const active = document.activeElement, row = active?.closest("tbody tr");
    const [name = ""] = [...this.#buttons].find(([, button]) => row?.contains(button)) ?? [];
    const preventScroll = !active?.matches(":focus-visible");
    const isInHeading = active?.closest("thead");

    redraw();
    if (isInHeading)
      find("th[aria-sort] button").focus({ preventScroll: true });
    else if (row)
      (this.#buttons.get(name) ?? [...this.#buttons.values()][0])?.focus({ preventScroll });
  }

  /**
   * Tab stops at one row, and the arrow keys lead to the others.
   * @param {HTMLElement} stop
   */
  #setTabStop(stop) {
    for (const button of this.#buttons.values())
      button.tabIndex = button === stop ? 0 : -1;
  }

  /**
   * @param {Column} column
   * @param {boolean} isDiff
   */
  #heading(column, isDiff) {
    const { title, values, colour } = column, isSorted = keyOf(column) === this.#sortedBy;
    const ascends = !values !== this.#reversed;
    const button = element("button", {
      onclick: () => this.#update({ sort: keyOf(column), reversed: isSorted && !this.#reversed }),
    }, isDiff && values ? `Δ ${title}` : title);
    const heading = element("th", {
      className: colour ? "state" : "",
      ariaSort: !isSorted ? null : ascends ? "ascending" : "descending",
    }, button);

    heading.style.setProperty("--state", colour ?? null);
    return heading;
  }

  /**
   * Ties are broken as in the terminal.
   * @param {number[]} rows
   * @param {Row[]} list
   * @param {ReturnType<typeof numberColumns>} columns
   */
  #sort(rows, list, columns) {
    const sorted = columns.find((column) => keyOf(column) === this.#sortedBy);
    const sign = this.#reversed ? -1 : 1;
    /** @type {(a: number, b: number) => number} */
    const byName = (a, b) => list[a].name < list[b].name ? -1 : 1;

    if (!sorted)
      return rows.sort((a, b) => sign * byName(a, b));
    const [sizes, self, total] = [sorted, ...columns].map(({ values }) => values.map(Math.abs));

    return rows.sort((a, b) =>
      sign * (sizes[b] - sizes[a] || self[b] - self[a] || total[b] - total[a] || byName(a, b)));
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Row} row
   */
  #press(event, row) {
    const names = [...this.#buttons.keys()], at = names.indexOf(row.name);
    const target = new Map([
      ["ArrowUp", at - 1], ["ArrowDown", at + 1], ["Home", 0], ["End", names.length - 1],
    ]).get(event.key);

    if (event.ctrlKey || event.metaKey || event.altKey)
      return;
    if (event.key === "f")
      this.#update(focusOn(row));
    else if (target !== undefined)
      this.#buttons.get(names[target])?.focus();
    else
      return;
    event.preventDefault();
    event.stopPropagation();
  }

  /**
   * @param {Profile} profile
   * @param {Slice} slice
   * @param {ReturnType<typeof numberColumns>} columns
   * @param {number} id
   */
  #row(profile, slice, columns, id) {
    const { diff } = slice, row = profile.rows.list[id];
    const colour = !diff ? profile.shadeOf(row.caller || row.label).colour :
      changeColour(diff.before.rows.total[id], diff.after.rows.total[id]);
    const name = element("button", {
      className: "name",
      onfocus: () => {
        this.#setTabStop(name);
        if (name.matches(":focus-visible"))
          showTooltipBeside(describeRow(profile, slice, id), made);
      },
      onblur: hideTooltip,
    }, ...titleParts(profile, row));
    const focus = element("button", {
      className: "focus", tabIndex: -1, title: "Merge all its calls (f)", hidden: !row.label,
      onclick: (event) => {
        event.stopPropagation();
        hideTooltip();
        this.#update(focusOn(row));
      },
    }, "Focus");
    const cells = columns.map(({ values, colour: isState }) => !isState ?
      figure("td", profile, slice, values[id]) :
      element("td", { className: "state" }, values[id] ? profile.unit.brief(values[id]) : ""));
    const made = element("tr", {
      onclick: () => this.#update({ row: row.name === this.#chosen ? "" : row.name, shade: NONE }),
      onkeydown: (event) => this.#press(event, row),
      onmousemove: (event) => showTooltip(describeRow(profile, slice, id), event.x, event.y),
    }, ...cells, element("td", {}, element("div", {}, swatch(colour), name, focus)));

    this.#buttons.set(row.name, name);
    return made;
  }
}

/**
 * @param {Profile} profile
 * @param {Slice} slice
 * @param {number} id
 */
function describeRow(profile, slice, id) {
  const { title, caller, label } = profile.rows.list[id];
  const tip = describeLabel(profile, slice, caller || label,
    (weights, measure) => weights.rows[measure][id]);

  profile.states.forEach(({ name }, state) => {
    if (profile.hasWaits && !slice.diff && slice.drawn.rows.byState[state][id])
      tip.rows.push([name, profile.unit.full(slice.drawn.rows.byState[state][id])]);
  });
  return { ...tip, heading: title };
}
