// SPDX-License-Identifier: BSD-2-Clause
// The weights of the part of the profile that the filters let through.
import { ROOT } from "./profile.js";
import { NONE, memo } from "./state.js";
/** @import { Profile } from "./profile.js" */
/** @import { ThreadSet, TickRange } from "./state.js" */

/**
 * Marks each node that has one of these labels, or has a caller with one.
 * @param {Profile} profile
 * @param {Uint8Array} labels
 */
export function nodesUnder({ nodes: { count, label, parent } }, labels) {
  const under = new Uint8Array(count);

  for (let node = ROOT + 1; node < count; node++)
    under[node] = under[parent[node]] | labels[label[node]];
  return under;
}

/**
 * Which sites pass every filter but that of time.
 * @param {Profile} profile
 * @param {boolean} showsIdle
 * @param {number} focus
 * @param {number} hiddenStates
 * @param {(ThreadSet | null)[]} sets
 */
export function chooseSites(profile, showsIdle, focus, hiddenStates, ...sets) {
  const { thread, node, state, isIdle } = profile.sites, chosen = new Uint8Array(node.length);
  const threads = profile.threads.map((entry) => sets.every((set) => !set || set.has(entry)));
  const under = focus === NONE ? null :
    nodesUnder(profile, Uint8Array.from(profile.labels.name, (_, id) => +(id === focus)));

  for (let site = 0; site < chosen.length; site++)
    chosen[site] = +threads[thread[site]] & (under ? under[node[site]] : 1) &
      ~(hiddenStates >> state[site]) & (+showsIdle | ~isIdle[site]);
  return chosen;
}

/**
 * @param {Profile} profile
 * @param {TickRange | null} range
 */
function sumCells({ sites, time }, range) {
  if (!range || !time)
    return sites.weight;
  const { firstCell, cellTick, cellWeight } = time, { from, to } = range;
  const weights = new Float64Array(sites.weight.length);

  for (let site = 0; site < weights.length; site++) {
    let weight = 0;

    for (let cell = firstCell[site], end = firstCell[site + 1]; cell < end; cell++)
      weight += cellWeight[cell] * (+(cellTick[cell] >= from) & +(cellTick[cell] < to));
    weights[site] = weight;
  }
  return weights;
}

/** The weights by site in a range of time. Several parts of the page ask for the same range. */
export const siteWeightsIn = memo(sumCells);

/** Weight by site, self and total weight by node and by row, and self weight by label. */
export class Weights {
  /** @type {ReturnType<Profile["rows"]["weigh"]> | undefined} */
  #rows;
  #profile;

  /**
   * @param {Profile} profile
   * @param {Uint8Array} chosen By site, like the weights.
   * @param {Float64Array} weights
   */
  constructor(profile, chosen, weights) {
    const { nodes: { count, label, parent }, sites, labels } = profile;
    const self = new Float64Array(count), total = new Float64Array(count);
    const labelSelf = new Float64Array(labels.name.length);
    const bySite = new Float64Array(weights.length);

    for (let site = 0; site < weights.length; site++) {
      const node = sites.node[site], weight = bySite[site] = chosen[site] * weights[site];

      total[node] = self[node] += weight;
      labelSelf[label[node]] += weight;
    }
    for (let node = count - 1; node > ROOT; node--)
      total[parent[node]] += total[node];
    this.#profile = profile;
    this.sites = bySite;
    this.nodes = { self, total };
    this.labels = { self: labelSelf };
    this.sum = total[ROOT];
  }

  get rows() {
    return this.#rows ??= this.#profile.rows.weigh(this);
  }

  /** @param {Uint8Array} nodes */
  sumOf(nodes) {
    let sum = 0;

    for (let node = 0; node < nodes.length; node++)
      sum += nodes[node] * this.nodes.self[node];
    return sum;
  }
}

/**
 * @typedef {object} Slice
 * @property {Weights} drawn What the graph's widths show.
 * @property {{ before: Weights, after: Weights } | null} diff
 */

/**
 * @param {Profile} profile
 * @param {Uint8Array} chosen
 * @param {TickRange | null} range
 * @param {string} widths
 * @returns {Slice}
 */
export function makeSlice(profile, chosen, range, widths) {
  const { sites } = profile, after = new Weights(profile, chosen, siteWeightsIn(profile, range));

  if (!profile.isDiff)
    return { drawn: after, diff: null };
  const diff = { before: new Weights(profile, chosen, sites.before), after };

  if (widths === "before" || widths === "after")
    return { drawn: diff[widths], diff };
  const both = sites.weight.map((weight, site) => weight + sites.before[site]);

  return { drawn: new Weights(profile, chosen, both), diff };
}
