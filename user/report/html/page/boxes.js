// SPDX-License-Identifier: BSD-2-Clause
// The tree that the graph shows: upright or inverted, whole or from one function. A box merges some
// of the profile's nodes, and its children are made only when they are first wanted, so the work
// depends only on what is wide enough to see.
import { ROOT } from "./profile.js";
import { NONE } from "./state.js";
/** @import { Profile } from "./profile.js" */
/** @import { Slice, Weights } from "./slice.js" */

export class Box {
  /** The weight of everything to the left of the box. */
  start = 0;
  weight = 0;
  /** @type {Box[] | undefined} */
  children;

  /**
   * @param {number} label
   * @param {Box | null} parent
   * @param {number[]} nodes
   * @param {number[]} sources For each of the nodes, the node that its weight is read from. In an
   *   inverted tree that is the leaf where the walk towards the callers began.
   */
  constructor(label, parent, nodes, sources) {
    this.label = label;
    this.parent = parent;
    this.nodes = nodes;
    this.sources = sources;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** The labels that lead to this box from the root. */
  path() {
    const labels = [];

    for (let /** @type {Box} */ box = this; box.parent; box = box.parent)
      labels.push(box.label);
    return labels.reverse();
  }
}

export class BoxTree {
  /**
   * @param {Profile} profile
   * @param {Slice} slice
   * @param {boolean} inverted
   * @param {number} focus
   */
  constructor(profile, slice, inverted, focus) {
    const { count, label, isOutermost } = profile.nodes;
    /** @type {number[]} */
    const nodes = [];

    this.profile = profile;
    this.slice = slice;
    this.inverted = inverted;
    /** @type {"self" | "total"} */
    this.measure = inverted && focus === NONE ? "self" : "total";
    this.root = new Box(focus === NONE ? ROOT : focus, null, nodes, nodes);
    this.root.weight = slice.drawn.sum;
    if (!inverted && focus === NONE) {
      nodes.push(ROOT);
      return;
    }
    for (let node = ROOT + 1; node < count; node++)
      if (focus === NONE ? this.#hasSelf(node) : label[node] === focus && isOutermost[node])
        nodes.push(node);
  }

  /**
   * A node that one side of a diff lacks has no width, but counts in its box's colour.
   * @param {number} node
   */
  #hasSelf(node) {
    const { drawn, diff } = this.slice;

    return diff ? diff.before.nodes.self[node] + diff.after.nodes.self[node] > 0 :
      drawn.nodes.self[node] > 0;
  }

  /**
   * @param {Box} box
   * @param {Weights} weights
   */
  totalOf(box, weights) {
    const values = weights.nodes[this.measure];

    return box.sources.reduce((sum, node) => sum + values[node], 0);
  }

  /**
   * The weight of the samples that were taken in the box's own code.
   * @param {Box} box
   * @param {Weights} weights
   */
  selfOf(box, weights) {
    return box.nodes.reduce((sum, node, i) =>
      sum + (node === box.sources[i] ? weights.nodes.self[node] : 0), 0);
  }

  /**
   * The box's children, heaviest first.
   * @param {Box} box
   */
  childrenOf(box) {
    if (box.children)
      return box.children;
    const { name } = this.profile.labels;
    let { start } = box;

    box.children = this.#group(box).filter((child) => child.weight)
      .sort((a, b) => b.weight - a.weight || (name[a.label] < name[b.label] ? -1 : 1));
    for (const child of box.children) {
      child.start = start;
      start += child.weight;
    }
    return box.children;
  }

  /** @param {Box} box */
  #group(box) {
    const { label, parent, firstChild, nextSibling } = this.profile.nodes;
    const values = this.slice.drawn.nodes[this.measure];
    /** @type {Map<number, Box>} */
    const groups = new Map();
    /** @type {(node: number, source: number) => void} */
    const add = (node, source) => {
      let group = groups.get(label[node]);

      // Most boxes have one node, and a push would make room for many.
      if (group) {
        group.nodes.push(node);
        group.sources.push(source);
      } else {
        groups.set(label[node], group = new Box(label[node], box, [node], [source]));
      }
      group.weight += values[source];
    };

    box.nodes.forEach((node, i) => {
      if (!this.inverted)
        for (let child = firstChild[node]; child; child = nextSibling[child])
          add(child, child);
      else if (box.label === ROOT)
        add(node, node);
      else if (parent[node] !== ROOT)
        add(parent[node], box.sources[i]);
    });
    return [...groups.values()];
  }

  /**
   * Follows a path of labels as far as the tree has it.
   * @param {number[]} labels
   */
  follow(labels) {
    let box = this.root;

    for (const label of labels) {
      const child = this.childrenOf(box).find((other) => other.label === label);

      if (!child)
        break;
      box = child;
    }
    return box;
  }
}
