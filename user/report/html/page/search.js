// SPDX-License-Identifier: BSD-2-Clause
// Which labels are highlighted.
import { ROOT } from "./profile.js";
import { nodesUnder } from "./slice.js";
import { NONE } from "./state.js";
/** @import { Profile } from "./profile.js" */

/**
 * @typedef {object} Highlight
 * @property {Uint8Array} labels
 * @property {Uint8Array} nodes The nodes whose stacks have any of the labels.
 */

/**
 * A query is text and a regular expression at once, so that "operator[]" and "f (a.py)" need no
 * escapes. Case matters only if the query has a capital letter.
 * @param {string} query
 */
function patternsOf(query) {
  const flags = /[A-Z]/.test(query.replace(/\\./g, "")) ? "" : "i";
  const text = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);

  try {
    return [text, new RegExp(query, flags)];
  } catch {
    return [text];
  }
}

/**
 * @param {Profile} profile
 * @param {string} query
 */
export function findLabels({ labels }, query) {
  if (!query)
    return null;
  const patterns = patternsOf(query);
  /** @param {string} text */
  const matches = (text) => patterns.some((pattern) => pattern.test(text));
  // With its suffix, a name is matched as folded text has it.
  const marked = /_\\?\[/.test(query);

  return Uint8Array.from(labels.name, (name, label) =>
    +(label !== ROOT && matches(marked ? name + labels.suffix[label] : name)));
}

/**
 * @param {Profile} profile
 * @param {Uint8Array | null} found
 * @param {number} label
 * @param {number} shade
 * @returns {Highlight | null}
 */
export function makeHighlight(profile, found, label, shade) {
  const labels = label === NONE && shade === NONE ? found :
    Uint8Array.from(profile.labels.shade, (its, id) => +(id === label || its === shade));

  return labels && { labels, nodes: nodesUnder(profile, labels) };
}
