// SPDX-License-Identifier: BSD-2-Clause
// Which labels are highlighted.
import { ROOT } from "./profile.js";
import { highlightRow } from "./rows.js";
import { nodesUnder } from "./slice.js";
import { NONE } from "./state.js";
/** @import { Profile } from "./profile.js" */

/**
 * @typedef {object} Highlight
 * @property {Uint8Array} labels
 * @property {Uint8Array} nodes The nodes whose stacks have any of the labels.
 * @property {Uint8Array} [frames] By node, if the labels are highlighted only in some places.
 */

/**
 * Whether a regular expression might backtrack for minutes, and so hang the page: it repeats a
 * group, or has more than a few places at which to go back.
 * @param {string} query
 */
export function isCostlyPattern(query) {
  const bare = query.replace(/\\[^]/g, "x");
  /** @param {RegExp} pattern */
  const count = (pattern) => bare.match(pattern)?.length ?? 0;

  return /\)[*+{]/.test(bare) || count(/[*+{]/g) + count(/[(?]/g) / 2 + count(/\|/g) / 8 >= 3;
}

/**
 * Null if the query is no regular expression. Nor is a marker such as "[gc]", or a name such as
 * "operator()": if the profile lacks it, it must not match other functions.
 * @param {string} query
 * @param {string} flags
 */
function patternOf(query, flags) {
  try {
    return /^\[[a-z ]+\]$|(?<!\\)\(\)/i.test(query) ? null : new RegExp(query, flags);
  } catch {
    return null;
  }
}

/**
 * A query is text if any label has that text, and otherwise a regular expression. Case matters only
 * if the query has a capital letter.
 * @param {Profile} profile
 * @param {string} query
 * @param {boolean} isText Whether the query is never a regular expression.
 */
export function findLabels({ labels, hasLabel }, query, isText) {
  if (!query)
    return null;
  const hasCase = /[A-Z]/.test(query.replace(/\\./g, ""));
  const text = hasCase ? query : query.toLowerCase();
  // With its suffix, a name is matched as folded text has it.
  const marked = /_\\?\[/.test(query);
  /** @param {(name: string) => boolean} matches */
  const select = (matches) => Uint8Array.from(labels.name, (name, label) =>
    +(label !== ROOT && hasLabel[label] && matches(marked ? name + labels.suffix[label] : name)));
  const found = select((name) => (hasCase ? name : name.toLowerCase()).includes(text));
  const pattern = !isText && !found.includes(1) && patternOf(query, hasCase ? "" : "i");

  return pattern ? select((name) => pattern.test(name)) : found;
}

/**
 * @param {Profile} profile
 * @param {Uint8Array | null} found
 * @param {string} row
 * @param {number} shade
 * @returns {Highlight | null}
 */
export function makeHighlight(profile, found, row, shade) {
  if (profile.rows.byName.has(row))
    return highlightRow(profile, row);
  const labels = shade === NONE ? found :
    Uint8Array.from(profile.labels.shade, (its) => +(its === shade));

  return labels && { labels, nodes: nodesUnder(profile, labels) };
}
