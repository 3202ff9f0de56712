// SPDX-License-Identifier: BSD-2-Clause
// The sets of threads that can be chosen, and the two menus that choose them.
import { findAs } from "./dom.js";
import { chooseSites, siteWeightsIn } from "./slice.js";
import { NONE, memo } from "./state.js";
import { formatShare } from "./unit.js";
/** @import { Profile, Thread } from "./profile.js" */
/** @import { State, ThreadSet, Update } from "./state.js" */

/** @typedef {ThreadSet & { weight: number, members: number[], isPart?: boolean }} ThreadGroup */

/**
 * Groups threads by the name that they are given, the busiest first.
 * @param {Profile} profile
 * @param {Float64Array} weights By thread.
 * @param {number[]} ids
 * @param {(thread: Thread) => string} nameOf
 */
function groupThreads({ threads }, weights, ids, nameOf) {
  /** @type {Map<string, ThreadGroup>} */
  const groups = new Map();

  for (const id of ids) {
    const name = nameOf(threads[id]);
    const group = groups.get(name) ??
      { name, weight: 0, members: [], has: (thread) => nameOf(thread) === name };

    group.weight += weights[id];
    group.members.push(id);
    groups.set(name, group);
  }
  return [...groups.values()].sort((a, b) => b.weight - a.weight);
}

/**
 * @param {Profile} profile
 * @param {Uint8Array} chosen By site, like the weights.
 * @param {Float64Array} weights
 */
function sumByThread({ threads, sites }, chosen, weights) {
  const sums = new Float64Array(threads.length);

  for (let site = 0; site < weights.length; site++)
    sums[sites.thread[site]] += chosen[site] * weights[site];
  return sums;
}

/** @param {ThreadGroup} group */
function optionText({ name, isPart }) {
  return (isPart ? "\u2003" : "") + name;
}

class ThreadMenu {
  /** @type {ThreadGroup[]} */
  groups = [];

  /**
   * @param {string} selector
   * @param {string} all The text of the entry that chooses no set.
   * @param {(set: ThreadSet | null) => void} choose
   */
  constructor(selector, all, choose) {
    this.all = all;
    this.select = findAs(selector, HTMLSelectElement);
    this.select.onchange = () => choose(this.groups[this.select.selectedIndex - 1] ?? null);
  }

  /** @param {ThreadGroup[]} groups */
  fill(groups) {
    this.groups = groups;
    this.select.hidden = groups.length < 2;
    this.select.replaceChildren(new Option(this.all));
    for (const group of groups)
      this.select.append(new Option(optionText(group)));
  }

  /** Gives each group its share of the weight that the menu's threads have, which is by thread. */
  showShares = memo((/** @type {ThreadGroup[]} */ groups, /** @type {Float64Array} */ weights) => {
    const sums = groups.map(({ members }) => members.reduce((sum, id) => sum + weights[id], 0));
    const whole = sums.reduce((sum, add, i) => sum + (groups[i].isPart ? 0 : add), 0);

    Array.from(this.select.options).slice(1).forEach((option, i) => {
      option.text = `${optionText(groups[i])} (${formatShare(sums[i], whole)})`;
    });
  });

  /** @param {ThreadSet | null} chosen */
  show(chosen) {
    this.select.selectedIndex = 1 + this.groups.findIndex((group) => group === chosen);
  }
}

export class ThreadFilter {
  #profile;
  #weights;
  #sites = memo(chooseSites);
  #sums = memo(sumByThread);

  /**
   * @param {Profile} profile
   * @param {Update} update
   */
  constructor(profile, update) {
    const { threads, sites } = profile;
    const weights = sumByThread(profile, this.#sites(profile, false, NONE, 0), sites.weight);

    this.#profile = profile;
    this.#weights = weights;
    this.processes = new ThreadMenu("#process", "All processes",
      (process) => update({ process, thread: null }));
    this.threads = new ThreadMenu("#thread", "All threads", (thread) => update({ thread }));

    // Where several processes have one name, each process is listed after that name.
    const named = groupThreads(profile, weights, [...threads.keys()], ({ process }) => process);

    this.processes.fill(named.flatMap((group) => {
      const parts = groupThreads(profile, weights, group.members,
        ({ process, pid }) => `${process}/${pid}`);

      return [group, ...parts.length > 1 ? parts.map((part) => ({ ...part, isPart: true })) : []];
    }));
  }

  /**
   * Offers the threads of a process, and returns them.
   * @param {ThreadSet | null} process
   */
  offer(process) {
    const { threads } = this.#profile;
    const ids = [...threads.keys()]
      .filter((id) => threads[id].name && (!process || process.has(threads[id])));

    this.threads.fill(groupThreads(this.#profile, this.#weights, ids, ({ name }) => name));
    return this.threads.groups;
  }

  /**
   * The shares in the menus follow every choice but the menus' own.
   * @param {Profile} profile
   * @param {State} state
   */
  showShares(profile, { showsIdle, focus, hiddenStates, range }) {
    if (profile.isDiff)
      return;
    const weights = this.#sums(profile, this.#sites(profile, showsIdle, focus, hiddenStates),
      siteWeightsIn(profile, range));

    for (const menu of [this.processes, this.threads])
      menu.showShares(menu.groups, weights);
  }
}
