// SPDX-License-Identifier: BSD-2-Clause
// The callers, the callees and the source lines of the table's chosen row. For a call such as
// "victim > pthread_mutex_lock", the callers and the lines are those of its first half.
import { element, find, swatch } from "./dom.js";
import { ROOT } from "./profile.js";
import { NO_ROW } from "./rows.js";
import { figure, focusOn } from "./table.js";
import { difference } from "./unit.js";
/** @import { Profile } from "./profile.js" */
/** @import { Slice } from "./slice.js" */
/** @import { Update } from "./state.js" */

const ENTRIES_AT_FIRST = 6;

/**
 * @typedef {object} Entry
 * @property {number} label
 * @property {number} row That a click leads to.
 * @property {number[]} total By side.
 * @property {number[]} self
 * @property {number} lastSite
 */

/** Weights by label, in which a site counts once however often its stack has the label. */
class Entries {
  /** @type {Map<number, Entry>} */
  #byLabel = new Map();

  /** @param {Float64Array[]} sides The weights by site: one array, or in a diff, two. */
  constructor(sides) {
    this.sides = sides;
  }

  /**
   * @param {number} label
   * @param {number} row
   * @param {number} site
   * @param {boolean} isSelf
   */
  add(label, row, site, isSelf = false) {
    const entry = this.#byLabel.get(label) ??
      { label, row, total: [0, 0], self: [0, 0], lastSite: -1 };

    if (entry.lastSite === site)
      return;
    entry.lastSite = site;
    this.sides.forEach((weights, side) => {
      entry.total[side] += weights[site];
      entry.self[side] += isSelf ? weights[site] : 0;
    });
    this.#byLabel.set(label, entry);
  }

  /** The heaviest first, or in a diff, those that changed most. */
  sorted() {
    /** @param {number[]} sums */
    const value = ([first, second]) => this.sides.length > 1 ? difference(first, second) : first;

    return [...this.#byLabel.values()]
      .map((entry) => ({ ...entry, total: value(entry.total), self: value(entry.self) }))
      .sort((a, b) => Math.abs(b.total) - Math.abs(a.total) || a.label - b.label);
  }
}

/**
 * @param {Profile} profile
 * @param {Slice} slice
 * @param {number} row
 */
function findNeighbours({ rows, nodes, lineNodes, labels }, { drawn, diff }, row) {
  const sides = diff ? [diff.before.sites, diff.after.sites] : [drawn.sites];
  const [callers, callees, lines] = [0, 1, 2].map(() => new Entries(sides));
  const { ends, stacks } = rows.locate(row), { caller } = rows.list[row];
  const { shown, parent } = lineNodes;

  lineNodes.siteNodes.forEach((leaf, site) => {
    let isSelf = rows.ofLeaf[shown[leaf]] === row;

    if (!stacks[shown[leaf]] || !sides.some((weights) => weights[site]))
      return;
    for (let node = leaf, callee = ROOT; node; callee = shown[node], node = parent[node]) {
      if (!ends[shown[node]])
        continue;
      const top = caller ? rows.nearest(shown[node], caller) : shown[node];
      const above = nodes.parent[top];
      let line = node;

      while (shown[line] !== top)
        line = parent[line];
      if (above)
        callers.add(nodes.label[above], rows.ofNode[above], site);
      if (callee)
        callees.add(nodes.label[callee], rows.ofNode[callee], site);
      if (labels.source[lineNodes.label[line]])
        lines.add(lineNodes.label[line], NO_ROW, site, isSelf);
      // In a recursion, only the innermost call is running its own code.
      isSelf = false;
    }
  });
  return { callers: callers.sorted(), callees: callees.sorted(), lines: lines.sorted() };
}

export class Details {
  #panel = find("#details");
  #update;

  /** @param {Update} update */
  constructor(update) {
    this.#update = update;
  }

  /**
   * @param {Profile} profile
   * @param {Slice} slice
   * @param {string} name The name of a row, or "".
   */
  show(profile, slice, name) {
    const panel = this.#panel, id = profile.rows.byName.get(name);
    const hadFocus = panel.contains(document.activeElement);

    panel.hidden = !id;
    if (!id) {
      if (hadFocus)
        document.querySelector("tbody [tabindex='0']")?.closest("button")?.focus();
      return;
    }
    const row = profile.rows.list[id];
    const { callers, callees, lines } = findNeighbours(profile, slice, id);
    /** @param {number} value */
    const cell = (value) => figure("span", profile, slice, value);
    /** @param {(typeof callers)[number]} entry */
    const neighbour = ({ label, row: target, total }) => element("button", {
      className: "entry", disabled: target === NO_ROW, title: profile.labels.name[label],
      onclick: () => this.#update({ row: profile.rows.list[target].name }),
    }, cell(total), profile.isDiff ? "" : swatch(profile.shadeOf(label).colour),
    element("span", { className: "text" }, profile.labels.name[label]));
    /** @param {(typeof lines)[number]} entry */
    const line = ({ label, total, self }) =>
      element("div", { className: "entry", title: profile.labels.source[label] }, cell(total),
        element("span", { className: "text path" },
          element("bdi", {}, profile.labels.source[label])),
        ...self ? [element("span", { className: "dim" }, "self"), cell(self)] : []);

    panel.replaceChildren(
      element("div", { className: "heading" },
        element("h2", { title: row.title }, row.title),
        element("button", { hidden: !row.label, onclick: () => this.#update(focusOn(row)) },
          "Focus"),
        element("button", { ariaLabel: "Close", onclick: () => this.#update({ row: "" }) }, "×")),
      ...listOf("Lines", lines, line), ...listOf("Callers", callers, neighbour),
      ...listOf("Callees", callees, neighbour));
    panel.scrollTop = 0;
    if (hadFocus)
      panel.focus({ preventScroll: true });
  }
}

/**
 * A list with a title, or nothing if it has no entries.
 * @template T
 * @param {string} title
 * @param {T[]} entries
 * @param {(entry: T) => HTMLElement} draw
 */
function listOf(title, entries, draw) {
  const more = element("button", {
    className: "rest", hidden: entries.length <= ENTRIES_AT_FIRST,
    onclick: () => {
      list.focus({ preventScroll: true });
      more.remove();
      for (const entry of entries.slice(ENTRIES_AT_FIRST))
        list.append(draw(entry));
    },
  }, `Show all ${entries.length}`);
  const list = element("section", { ariaLabel: title, tabIndex: -1 }, element("h3", {}, title),
    ...entries.slice(0, ENTRIES_AT_FIRST).map(draw), more);

  return entries.length ? [list] : [];
}
