// SPDX-License-Identifier: BSD-2-Clause
// The rows of the table. rows.c has chosen them, and they are named and summed as in tally.c.
import { ROOT, RUNNING } from "./profile.js";
import { PairTable, findOutermost } from "./tree.js";
/** @import { Profile } from "./profile.js" */
/** @import { Highlight } from "./search.js" */
/** @import { Weights } from "./slice.js" */

/** The row of the nodes that count in none, such as a process or the state of a wait. */
export const NO_ROW = 0;

/**
 * @typedef {object} Row A function, or a call as in "victim > pthread_mutex_lock".
 * @property {string} name As in the terminal.
 * @property {string} title Without the suffixes, which the colour stands for.
 * @property {number} caller A label, or the root's.
 * @property {number} label The root's for samples with no frames.
 */

export class Rows {
  /** @type {Row[]} */
  list = [{ name: "", title: "", caller: ROOT, label: ROOT }];
  /** @type {Map<string, number>} */
  byName = new Map();
  #calls = new PairTable(1000);
  #keys = new PairTable(1000);
  /** @type {number[]} */
  #keyRows = [];
  #profile;

  /**
   * @param {Profile} profile
   * @param {Int32Array} shownLabels What each label of the written tree is in the view.
   * @param {number} ownerDepth How many levels of processes and threads have rows of their own.
   */
  constructor(profile, shownLabels, ownerDepth) {
    const { nodes, labels, sites, written } = profile, { count, label, parent } = nodes;
    const owners = findOwners(nodes, ownerDepth);
    const callers = new Int32Array(written.label.length);
    const plainRows = new Int32Array(labels.name.length);
    const bare = new Set(profile.threads.filter((it) => it.isBare).map((it) => it.process));
    /** @param {number} node */
    const isTask = (node) => owners[node] === node || (parent[node] === ROOT &&
      (!profile.isFolded || bare.has(labels.name[label[node]])));

    this.#profile = profile;
    for (let i = 0; i < written.nodeRows.length; i += 3)
      callers[written.nodeRows[i]] = shownLabels[written.nodeRows[i + 1]];
    /** By node: the row that has its total. */
    this.ofNode = new Int32Array(count);
    for (let node = ROOT + 1; node < count; node++) {
      const caller = callers[nodes.origin[node]];

      if (!isTask(node) && labels.state[label[node]] === RUNNING)
        this.ofNode[node] = caller || owners[node] ? this.#add(owners[node], caller, label[node]) :
          plainRows[label[node]] ||= this.#add(ROOT, ROOT, label[node]);
    }

    /** @type {Map<number, number>} */
    const listed = new Map();

    for (let i = 0; i < written.selfRows.length; i += 3)
      listed.set(written.selfRows[i], i);
    /** By node that a site has: the row that gets its self weight. */
    this.ofLeaf = new Int32Array(count);
    /** Whether that row is on the leaf's stack, and so has the weight in its total already. */
    this.isOnStack = new Uint8Array(count);
    sites.node.forEach((leaf, site) => {
      const at = listed.get(written.siteNodes[site]);
      let node = leaf, row = this.ofNode[leaf];

      if (isTask(sites.state[site] === RUNNING ? leaf : parent[leaf]))
        row = this.#add(owners[leaf], ROOT, ROOT);
      else if (at !== undefined)
        row = this.#add(owners[leaf], shownLabels[written.selfRows[at + 1]],
          shownLabels[written.selfRows[at + 2]]);
      while (node && this.ofNode[node] !== row)
        node = parent[node];
      this.ofLeaf[leaf] = row;
      this.isOnStack[leaf] = +(node !== ROOT);
    });
    this.isOutermost = findOutermost(nodes, this.ofNode, this.list.length);
  }

  /**
   * Finds or adds a row. Those with the same name are one.
   * @param {number} owner A node.
   * @param {number} caller
   * @param {number} label
   */
  #add(owner, caller, label) {
    const key = this.#keys.add(owner, this.#calls.add(caller, label));

    if (key < this.#keyRows.length)
      return this.#keyRows[key];
    const { labels: { name: names, suffix, shade }, nodes } = this.#profile;
    const tasks = [nodes.parent[owner], owner].filter(Boolean)
      .map((node) => names[nodes.label[node]]);
    /** @param {(label: number) => string} text */
    const spell = (text) => (owner ? `${tasks.join(" ")}: ` : "") +
      (caller ? `${text(caller)} > ` : "") + (label ? text(label) : "[no frames]");
    const name = spell((id) => names[id] + suffix[id]);
    const row = this.byName.get(name) ??
      this.list.push({ name, title: spell((id) => names[id]), caller, label }) - 1;

    // In folded text, a function may share its row with a process of the same name.
    if (shade[this.list[row].label] === shade[ROOT])
      this.list[row].label = label;
    this.byName.set(name, row);
    this.#keyRows.push(row);
    return row;
  }

  /**
   * Self and total weight by row, and the self weight's parts by state and row.
   * @param {Weights} weights
   */
  weigh(weights) {
    const { sites, states } = this.#profile, { ofNode, ofLeaf, isOnStack, isOutermost } = this;
    const self = new Float64Array(this.list.length), total = self.slice();
    const byState = states.map(() => self.slice()), nodeTotals = weights.nodes.total;

    for (let site = 0; site < sites.node.length; site++) {
      const leaf = sites.node[site], weight = weights.sites[site];

      if (!weight)
        continue;
      self[ofLeaf[leaf]] += weight;
      byState[sites.state[site]][ofLeaf[leaf]] += weight;
      total[ofLeaf[leaf]] += isOnStack[leaf] ? 0 : weight;
    }
    for (let node = ROOT + 1; node < ofNode.length; node++)
      total[ofNode[node]] += isOutermost[node] * nodeTotals[node];
    total[NO_ROW] = 0;
    return { self, total, byState };
  }

  /**
   * The nearest node with a label, from a node up; or else that node.
   * @param {number} start
   * @param {number} wanted
   */
  nearest(start, wanted) {
    const { label, parent } = this.#profile.nodes;
    let node = start;

    while (node && label[node] !== wanted)
      node = parent[node];
    return node || start;
  }

  /**
   * By node, whether a row's function is there, or for a call, the function that was called.
   * @param {number} row
   */
  #ends(row) {
    const { ofNode, ofLeaf, isOnStack } = this, ends = new Uint8Array(ofNode.length);

    for (let node = ROOT + 1; node < ofNode.length; node++) {
      if (ofNode[node] === row)
        ends[node] = 1;
      else if (ofLeaf[node] === row && !isOnStack[node])
        ends[this.nearest(node, this.list[row].label)] = 1;
    }
    return ends;
  }

  /**
   * Where a row is in the tree.
   * @param {number} row
   */
  locate(row) {
    const { count, parent } = this.#profile.nodes, stacks = new Uint8Array(count);

    for (let node = ROOT + 1; node < count; node++)
      stacks[node] = stacks[parent[node]] | +(this.ofNode[node] === row);
    return {
      ends: this.#ends(row),
      /** By node, whether the samples that end there are in the row's total. */
      stacks: stacks.map((isUnder, node) => isUnder | +(this.ofLeaf[node] === row)),
    };
  }
}

/**
 * By node: the process or the thread whose rows it counts in, or the root.
 * @param {Profile["nodes"]} nodes
 * @param {number} ownerDepth
 */
function findOwners({ count, parent }, ownerDepth) {
  const owners = new Int32Array(count);

  for (let node = ROOT + 1; ownerDepth && node < count; node++) {
    const isOwner = (ownerDepth === 1 ? parent[node] : parent[parent[node]]) === ROOT;

    owners[node] = isOwner ? node : owners[parent[node]];
  }
  return owners;
}

/**
 * Highlights a row. For a call, that is the frames from the caller to the function that it called,
 * and neither function elsewhere.
 * @param {Profile} profile
 * @param {string} name
 * @returns {Highlight}
 */
export function highlightRow({ rows, nodes, labels }, name) {
  const row = rows.byName.get(name) ?? NO_ROW;
  const { ends, stacks } = rows.locate(row), { caller } = rows.list[row];
  const frames = new Uint8Array(nodes.count), lit = new Uint8Array(labels.name.length);

  for (let end = ends.indexOf(1); end >= 0; end = ends.indexOf(1, end + 1)) {
    const above = nodes.parent[caller ? rows.nearest(end, caller) : end];

    for (let node = end; node !== above; node = nodes.parent[node])
      frames[node] = lit[nodes.label[node]] = 1;
  }
  return { labels: lit, nodes: stacks, frames };
}
