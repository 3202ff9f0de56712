// SPDX-License-Identifier: BSD-2-Clause
// The one tooltip, and what it says of a frame or a function.
import { element, find, swatch } from "./dom.js";
import { ROOT } from "./profile.js";
import { memo } from "./state.js";
import { difference, formatShare, formatSigned } from "./unit.js";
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
 * Shows a tip left of an element, or under it if there is no room.
 * @param {Tip} tip
 * @param {HTMLElement} anchor
 */
export function showTooltipBeside(tip, anchor) {
  anchor.scrollIntoView({ block: "nearest" });
  const { left, top, bottom } = anchor.getBoundingClientRect();

  showTooltip(tip, left, bottom - TOOLTIP_GAP);
  const x = left - find("#tooltip").offsetWidth - 2 * TOOLTIP_GAP;

  if (x > 0)
    showTooltip(tip, x, top - TOOLTIP_GAP);
}

/**
 * @param {Profile} profile
 * @param {number} before
 * @param {number} after
 */
export function describeChange({ unit }, before, after) {
  const relative = !before ? "new" : !after ? "gone" :
    formatSigned(after - before, (size) => formatShare(size, before));

  if (!difference(before, after))
    return "none";
  return `${unit.full(Math.abs(after - before), after > before ? "+" : "−")}, ${relative}`;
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

/** By node: the heaviest of its nodes in profile.lineNodes, and whether others have weight. */
const busiestLines = memo((/** @type {Profile} */ profile, /** @type {Weights} */ weights) => {
  const { parent, siteNodes, shown } = profile.lineNodes, total = new Float64Array(parent.length);
  const busiest = new Int32Array(profile.nodes.count), hasOthers = new Uint8Array(busiest.length);

  for (let site = 0; site < siteNodes.length; site++)
    total[siteNodes[site]] += weights.sites[site];
  for (let line = parent.length - 1; line > ROOT; line--) {
    const best = busiest[shown[line]];

    total[parent[line]] += total[line];
    hasOthers[shown[line]] |= +(best !== ROOT && total[line] > 0);
    if (total[line] > (best && total[best]))
      busiest[shown[line]] = line;
  }
  return { busiest, hasOthers };
});

/**
 * Adds the source line and the module of a node.
 * @param {Tip} tip
 * @param {Profile} profile
 * @param {Slice} slice
 * @param {number} node
 * @param {number[]} all The nodes that the tip describes.
 */
export function addPlace(tip, profile, { drawn }, node, all) {
  const { lineNodes, labels, places, written } = profile, lines = busiestLines(profile, drawn);
  const line = lines.busiest[node], source = labels.source[lineNodes.label[line]];
  const place = written.place[lineNodes.origin[line]];
  const hasOthers = all.some((other) => lines.hasOthers[other] ||
    (lines.busiest[other] && lineNodes.label[lines.busiest[other]] !== lineNodes.label[line]));
  const remark = hasOthers ? " (busiest line)" : "";

  if (places.module[place])
    tip.note?.push(` · ${places.module[place]}`);
  if (source || places.file[place])
    tip.rows.push(["Source", source ? source + remark : places.file[place]]);
}
