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

// The bound below is loose, and this many of its steps take a few seconds at worst.
const MOST_STEPS = 2e9;

/**
 * Whether a regular expression might backtrack for long on these names, and so hang the page. In a
 * name, it has a way to match for each start, each length of each repeat, and each choice of
 * alternatives. A repeated group or a backreference has no such bound.
 * @param {string} query
 * @param {Profile} profile
 */
export function isCostlyPattern(query, { labels: { name: names, suffix } }) {
  const bare = query.replace(/\\[^1-9k]/g, "x");
  /** @param {RegExp} pattern */
  const count = (pattern) => bare.match(pattern)?.length ?? 0;
  const repeats = count(/[*+{]/g);
  const choices = 2 ** count(/\?/g) * (1 + count(/\|/g)) ** Math.max(count(/\(/g), 1);
  const ways = names.reduce((sum, name, label) =>
    sum + (name.length + suffix[label].length + 1) ** (1 + repeats), 0);

  return /\)[*+{]|\\/.test(bare) || ways * choices * query.length > MOST_STEPS;
}

/**
 * A marker such as "[gc]", or a name such as "operator()", is no regular expression: if the profile
 * lacks it, it must not match other functions.
 */
const ALWAYS_TEXT = /^\[[a-z ]+\]$|(?<!\\)\(\)/i;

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

  if (isText || found.includes(1) || ALWAYS_TEXT.test(query))
    return found;
  // A pattern that is too large throws only when it is first used.
  try {
    const pattern = new RegExp(query, hasCase ? "" : "i");

    return select((name) => pattern.test(name));
  } catch {
    return found;
  }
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
