// SPDX-License-Identifier: BSD-2-Clause
// The one tooltip, and what it says of a frame or a function.
import { element, find, swatch } from "./dom.js";
import { formatShare, formatSigned } from "./unit.js";
/** @import { Profile } from "./profile.js" */
/** @import { Slice, Weights } from "./slice.js" */

const TOOLTIP_GAP = 14;
const LONGEST_HEADING = 1000;

/**
 * @typedef {object} Tip
 * @property {string} heading
 * @property {(Node | string)[]} [note]
 * @property {string[][]} rows Each is a term and its value.
 */

export function hideTooltip() {
  find("#tooltip").hidden = true;
}

/**
 * @param {Tip} tip
 * @param {number} x Relative to the window.
 * @param {number} y
 */
export function showTooltip({ heading, note = [], rows }, x, y) {
  const tooltip = find("#tooltip"), { clientWidth, clientHeight } = document.documentElement;
  const cut = heading.length > LONGEST_HEADING ? "…" : "";

  tooltip.replaceChildren(
    element("b", {}, heading.slice(0, LONGEST_HEADING) + cut),
    element("div", { className: "dim" }, ...note),
    element("dl", {}, ...rows.flatMap(([term, value]) =>
      [element("dt", {}, term), element("dd", {}, value)])));
  tooltip.hidden = false;

  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.min(x + TOOLTIP_GAP, clientWidth - width - 8);
  const top = y + TOOLTIP_GAP + height < clientHeight ? y + TOOLTIP_GAP : y - TOOLTIP_GAP - height;

  tooltip.style.translate = `${Math.round(Math.max(left, 0))}px ${Math.round(Math.max(top, 0))}px`;
}

/**
 * @param {Profile} profile
 * @param {number} before
 * @param {number} after
 */
export function describeChange({ unit }, before, after) {
  const relative = !before ? "new" : !after ? "gone" :
    formatSigned(after - before, (size) => formatShare(size, before));

  if (before === after)
    return "none";
  return `${formatSigned(after - before, (size) => unit.full(size))}, ${relative}`;
}

/**
 * @param {Profile} profile
 * @param {Slice} slice
 * @param {number} label
 * @param {(weights: Weights, measure: "self" | "total") => number} weigh
 * @returns {Tip}
 */
export function describeLabel(profile, { drawn, diff }, label, weigh) {
  const { name, colour } = profile.shadeOf(label);
  /** @type {(weights: Weights, measure: "self" | "total") => string} */
  const amount = (weights, measure) => {
    const weight = weigh(weights, measure);

    return `${formatShare(weight, weights.sum)} · ${profile.unit.full(weight)}`;
  };
  const rows = !diff ? [["Total", amount(drawn, "total")], ["Self", amount(drawn, "self")]] : [
    ["Before", amount(diff.before, "total")],
    ["After", amount(diff.after, "total")],
    ["Change", describeChange(profile, weigh(diff.before, "total"), weigh(diff.after, "total"))],
    ["In self", describeChange(profile, weigh(diff.before, "self"), weigh(diff.after, "self"))],
  ];
  const note = diff ? [name] : [swatch(colour), name];

  return { heading: profile.labels.name[label], note, rows };
}

/**
 * Adds the source file and module of a node.
 * @param {Tip} tip
 * @param {Profile} profile
 * @param {number} node
 * @param {boolean} hasOthers Whether the tip describes more nodes than this one.
 */
export function addPlace(tip, { nodes, places }, node, hasOthers) {
  const place = nodes.place[node], file = places.file[place], line = places.line[place];
  const remark = hasOthers || places.several[place] ? " (busiest line)" : "";

  if (places.module[place])
    tip.note?.push(` · ${places.module[place]}`);
  if (file)
    tip.rows.push(["Source", line ? `${file}:${line}${remark}` : file]);
}
