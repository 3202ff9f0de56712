// SPDX-License-Identifier: BSD-2-Clause
// Where the highlighted frames are in the graph's tree, drawn or not, and stepping through them.
import { find } from "./dom.js";
import { ROOT } from "./profile.js";
import { formatCount } from "./unit.js";
/** @import { Box, BoxTree } from "./boxes.js" */
/** @import { Highlight } from "./search.js" */

const MOST_MATCHES = 1000;

export class Matches {
  /** @type {Box[] | undefined} */
  #boxes;
  #index = -1;
  /** The nodes that match, or that have a match farther from the graph's root. */
  #leading;
  #tree;

  /**
   * @param {BoxTree} tree
   * @param {Highlight} highlight
   */
  constructor(tree, { labels, nodes, frames }) {
    this.#tree = tree;
    this.labels = labels;
    this.frames = frames;
    this.#leading = tree.inverted ? nodes : findLeading(tree, labels, frames);
  }

  /** @param {Box} box */
  has(box) {
    const { labels, frames } = this;

    return labels[box.label] && (!frames || box.nodes.some((node) => frames[node]));
  }

  /**
   * Whether a box matches, or has a match on top of it.
   * @param {Box} box
   */
  leadsToMatch(box) {
    return box.nodes.some((node) => this.#leading[node]);
  }

  /** The heaviest matches, heaviest first. One more than the limit shows that there are more. */
  #list() {
    const found = [], queue = this.#tree.root.weight ? [this.#tree.root] : [];
    /**
     * A box joins the queue only once its heavier sibling has left, which keeps the queue short.
     * @type {Map<Box, Box>}
     */
    const nextSibling = new Map();

    for (let box; found.length <= MOST_MATCHES && (box = queue.pop());) {
      if (this.has(box))
        found.push(box);
      const children = this.#tree.childrenOf(box).filter((child) => this.leadsToMatch(child));

      children.slice(1).forEach((child, i) => nextSibling.set(children[i], child));
      for (const next of [children[0], nextSibling.get(box)])
        if (next)
          insertByWeight(queue, next);
    }
    return found;
  }

  /**
   * Goes to the next match or the previous one, and wraps around.
   * @param {1 | -1} step
   * @returns {Box | undefined}
   */
  step(step) {
    const count = Math.min((this.#boxes ??= this.#list()).length, MOST_MATCHES);

    if (count)
      this.#index = (step > 0 ? this.#index + 1 : Math.max(this.#index, 0) + count - 1) % count;
    return this.#boxes[this.#index];
  }

  /** Such as "2 of 7". It is empty before the first step. */
  position() {
    const count = this.#boxes?.length;

    if (!count)
      return count === 0 ? "none in this view" : "";
    return `${formatCount(this.#index + 1)} of ${formatCount(Math.min(count, MOST_MATCHES))}` +
      (count > MOST_MATCHES ? "+" : "");
  }
}

/**
 * The loop has no branch on a match, as the processor could not predict it.
 * @param {BoxTree} tree
 * @param {Highlight["labels"]} labels
 * @param {Highlight["frames"]} frames
 */
function findLeading({ profile, slice }, labels, frames) {
  const { count, label, parent } = profile.nodes, { total } = slice.drawn.nodes;
  const leading = new Uint8Array(count);

  for (let node = count - 1; node > ROOT; node--) {
    leading[node] |= +(total[node] > 0) & (frames ? frames[node] : labels[label[node]]);
    leading[parent[node]] |= leading[node];
  }
  return leading;
}

/**
 * @param {Box[]} queue The lightest first.
 * @param {Box} box
 */
function insertByWeight(queue, box) {
  let low = 0;

  for (let high = queue.length; low < high;) {
    const middle = (low + high) >> 1;

    if (queue[middle].weight < box.weight)
      low = middle + 1;
    else
      high = middle;
  }
  queue.splice(low, 0, box);
}

/**
 * @param {Matches | null} matches
 * @param {boolean} holdsPattern
 */
export function showPosition(matches, holdsPattern) {
  const hasAny = matches?.labels.includes(1);

  find("#steps").hidden = !hasAny;
  find("#position").textContent = !matches ? "" : hasAny ? matches.position() :
    holdsPattern ? "as text. Enter in the field runs it as a regex" : "";
}
