// SPDX-License-Identifier: BSD-2-Clause
// Upright call trees. trees.c writes them with lines and without threads, and the others follow.
import { ROOT } from "./profile.js";

/**
 * @typedef {object} Tree A parent has a lower number than its children.
 * @property {Int32Array} label
 * @property {Int32Array} parent
 * @property {Int32Array} origin By node: one of the written tree's that it stands for, or the root.
 * @property {Int32Array} siteNodes
 */

/** Numbers pairs of integers in the order in which they come. A Map is too slow for a million. */
export class PairTable {
  count = 0;

  /** @param {number} room For so many pairs, at first. */
  constructor(room) {
    this.first = new Int32Array(2 ** Math.ceil(Math.log2(room + 1)));
    this.second = this.first.slice();
    /** Each has the number of a pair plus one, or 0. */
    this.slots = new Int32Array(2 * this.first.length);
  }

  /**
   * @param {number} a
   * @param {number} b
   */
  #slotOf(a, b) {
    const { slots, first, second } = this, mask = slots.length - 1;
    const hash = Math.imul(Math.imul(a, 0x9e3779b1) + b, 0x85ebca6b);
    let slot = (hash ^ hash >>> 15) & mask;

    while (slots[slot] && (first[slots[slot] - 1] !== a || second[slots[slot] - 1] !== b))
      slot = (slot + 1) & mask;
    return slot;
  }

  #grow() {
    const { first, second, count } = this;

    Object.assign(this, new PairTable(count));
    for (let id = 0; id < count; id++)
      this.add(first[id], second[id]);
  }

  /**
   * Finds or adds a pair, and returns its number.
   * @param {number} a
   * @param {number} b
   */
  add(a, b) {
    if (this.count === this.first.length)
      this.#grow();
    const slot = this.#slotOf(a, b);

    if (!this.slots[slot]) {
      this.first[this.count] = a;
      this.second[this.count] = b;
      this.slots[slot] = ++this.count;
    }
    return this.slots[slot] - 1;
  }
}

/**
 * A table of parents and labels that has the root.
 * @param {number} room
 */
function startTree(room) {
  const pairs = new PairTable(room);

  pairs.add(ROOT, ROOT);
  return pairs;
}

/** @param {PairTable} pairs */
function finishTree({ first, second, count }) {
  return { parent: first.subarray(0, count), label: second.subarray(0, count) };
}

/**
 * Puts each site's thread between its process and its frames.
 * @param {Tree} tree
 * @param {Int32Array} threadLabels By site.
 * @returns {Tree}
 */
export function withThreads({ label, parent, origin, siteNodes }, threadLabels) {
  const pairs = startTree(label.length), origins = [ROOT];
  // By node: the last thread that had it, and its copy for that thread.
  const lastThread = new Int32Array(label.length), copies = lastThread.slice();
  const newSiteNodes = siteNodes.map((leaf, site) => {
    const thread = threadLabels[site], path = [];

    for (let node = leaf; node && lastThread[node] !== thread; node = parent[node])
      path.push(node);
    for (const node of path.reverse()) {
      lastThread[node] = thread;
      copies[node] = pairs.add(copies[parent[node]], label[node]);
      origins[copies[node]] = origin[node];
      if (parent[node] === ROOT)
        origins[copies[node] = pairs.add(copies[node], thread)] = ROOT;
    }
    return copies[leaf];
  });

  return { ...finishTree(pairs), origin: Int32Array.from(origins), siteNodes: newSiteNodes };
}

/**
 * Whether no two labels of a tree would become one.
 * @param {Int32Array} label By node.
 * @param {Int32Array} newLabels
 */
function stayApart(label, newLabels) {
  const oldLabels = new Int32Array(newLabels.length);

  for (let node = ROOT + 1; node < label.length; node++)
    if ((oldLabels[newLabels[label[node]]] ||= label[node]) !== label[node])
      return false;
  return true;
}

/**
 * Gives each node another label, and merges the siblings that then have the same.
 * @param {Tree} tree
 * @param {Int32Array} newLabels By label.
 * @returns {Tree & { merged: Int32Array }} That says what each node has become.
 */
export function relabel({ label, parent, origin, siteNodes }, newLabels) {
  const merged = new Int32Array(label.length);

  if (stayApart(label, newLabels)) {
    const relabelled = merged.slice();

    for (let node = ROOT + 1; node < label.length; node++) {
      merged[node] = node;
      relabelled[node] = newLabels[label[node]];
    }
    return { label: relabelled, parent, origin, siteNodes, merged };
  }
  const pairs = startTree(label.length), origins = merged.slice();

  for (let node = ROOT + 1; node < label.length; node++) {
    merged[node] = pairs.add(merged[parent[node]], newLabels[label[node]]);
    origins[merged[node]] ||= origin[node];
  }
  return {
    ...finishTree(pairs), origin: origins, siteNodes: siteNodes.map((node) => merged[node]), merged,
  };
}

/**
 * No node has the root for a child or a sibling, so it stands for none.
 * @param {Int32Array} parent
 */
export function linkChildren(parent) {
  const firstChild = new Int32Array(parent.length), nextSibling = firstChild.slice();

  for (let node = parent.length - 1; node > ROOT; node--) {
    nextSibling[node] = firstChild[parent[node]];
    firstChild[parent[node]] = node;
  }
  return { firstChild, nextSibling };
}

/**
 * By node, whether none of its callers has the same key. This makes recursion count once.
 * @param {{ parent: Int32Array } & ReturnType<typeof linkChildren>} nodes
 * @param {Int32Array} keys By node.
 * @param {number} keyCount
 */
export function findOutermost({ parent, firstChild, nextSibling }, keys, keyCount) {
  const isOutermost = new Uint8Array(parent.length), open = new Int32Array(keyCount);

  for (let node = firstChild[ROOT]; node;) {
    isOutermost[node] = open[keys[node]]++ ? 0 : 1;
    let next = firstChild[node];

    for (; !next && node; node = parent[node]) {
      open[keys[node]]--;
      next = nextSibling[node];
    }
    node = next;
  }
  return isOutermost;
}
