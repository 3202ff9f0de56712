// SPDX-License-Identifier: BSD-2-Clause
// The words around the graph: what was profiled, how much of it is shown, and what narrows it.
import { element, find } from "./dom.js";
import { NO_ROW } from "./rows.js";
import { NONE, memo } from "./state.js";
import { describeChange } from "./tooltip.js";
import { formatInstant, formatShare } from "./unit.js";
/** @import { Box } from "./boxes.js" */
/** @import { Columns } from "./columns.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Highlight } from "./search.js" */
/** @import { Slice } from "./slice.js" */
/** @import { State, Update } from "./state.js" */

/**
 * @param {Columns} columns
 * @param {number[]} scales A diff's, by side.
 */
export function showCaption(columns, scales) {
  const title = [...new Set(columns.texts("title"))].join(" → ");
  /** @type {(prefix: string, side?: string, scale?: number) => HTMLElement} */
  const line = (prefix, side, scale = 1) => element("div", {},
    side ? element("b", {}, side) : "",
    columns.texts(`${prefix}facts`).join(" · "),
    scale === 1 ? "" : ` · scaled by ${+scale.toPrecision(4)}`,
    ...columns.texts(`${prefix}warnings`).map((text) =>
      element("span", { className: "warning" }, text)));

  document.title = `${title} – bpfprof`;
  find("#title").textContent = title;
  find("#caption").replaceChildren(...!scales.length ? [line("")] :
    [line("before.", "Before", scales[0]), line("", "After", scales[1])]);
}

const wholeWeight = memo((/** @type {Profile} */ { sites }, /** @type {boolean} */ showsIdle) =>
  sites.weight.reduce((sum, add, site) => sum + (showsIdle || !sites.isIdle[site] ? add : 0), 0));

/**
 * @param {Profile} profile
 * @param {Slice} slice
 * @param {boolean} showsIdle
 */
export function showTotal(profile, { drawn, diff }, showsIdle) {
  const { unit } = profile, whole = wholeWeight(profile, showsIdle);

  // The caption is the only place with figures that do not follow what is chosen, so it says so.
  find("#caption").classList.toggle("whole", !diff && drawn.sum < whole);
  find("#nothing").hidden = drawn.sum > 0;
  find("#total").textContent = diff ?
    `Change: ${describeChange(profile, diff.before.sum, diff.after.sum)}` :
    unit.full(drawn.sum) + (drawn.sum < whole ? `, ${formatShare(drawn.sum, whole)} of all` : "");
}

/**
 * @param {Slice} slice
 * @param {Highlight | null} highlight
 */
export function showMatched({ drawn, diff }, highlight) {
  const shares = highlight && (diff ? [diff.before, diff.after] : [drawn])
    .map((weights) => formatShare(weights.sumOf(highlight.nodes), weights.sum));

  find("#matched").textContent = !shares ? "" :
    highlight.labels.includes(1) ? `${shares.join(" → ")} matched` : "No match";
}

/**
 * The active filters, each with the change that undoes it, in the order that Esc undoes them.
 * @param {Profile} profile
 * @param {State} state
 * @param {Box} zoomed
 */
export function listChoices({ labels, rows, shades, states, time }, state, zoomed) {
  /** @type {{ text: string, undo: Partial<State> }[]} */
  const choices = [];
  /** @type {(text: string, undo: Partial<State>) => unknown} */
  const add = (text, undo) => choices.push({ text, undo });

  if (zoomed.parent)
    add(`Zoom: ${labels.name[zoomed.label]}`, { zoom: [] });
  if (state.row)
    add(`Highlight: ${rows.list[rows.byName.get(state.row) ?? NO_ROW].title}`, { row: "" });
  if (state.shade !== NONE)
    add(`Highlight: ${shades[state.shade].name}`, { shade: NONE });
  if (state.query)
    add(`Search: ${state.query}`, { query: "" });
  if (state.focus !== NONE)
    add(`Focus: ${labels.name[state.focus]}`, { focus: NONE, zoom: [] });
  if (state.range && time)
    add([state.range.from, state.range.to].map((tick) =>
      formatInstant((time.first + tick) * time.tick)).join(" to "), { range: null });
  if (state.window)
    add("Timeline zoomed", { window: null });
  if (state.hiddenStates)
    add(`Hidden: ${states.filter((_, i) => state.hiddenStates >> i & 1).map(({ name }) => name)
      .join(", ")}`, { hiddenStates: 0 });
  if (state.thread)
    add(`Thread: ${state.thread.name}`, { thread: null });
  if (state.process)
    add(`Process: ${state.process.name}`, { process: null, thread: null });
  return choices;
}

/**
 * @param {ReturnType<typeof listChoices>} choices
 * @param {Update} update
 */
export function showChoices(choices, update) {
  find("#chips").replaceChildren(...choices.map(({ text, undo }) =>
    element("button", { title: "Undo (Esc)", onclick: () => update(undo) },
      element("span", {}, text))));
}
