// SPDX-License-Identifier: BSD-2-Clause
// The sets of threads that can be chosen, and the two menus that choose them.
import { findAs } from "./dom.js";
import { formatShare } from "./unit.js";
/** @import { Profile, Thread } from "./profile.js" */
/** @import { ThreadSet, Update } from "./state.js" */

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

  /**
   * @param {ThreadGroup[]} groups
   * @param {number} whole The weight to give shares of, or 0 for none.
   */
  fill(groups, whole) {
    this.groups = groups;
    this.select.hidden = groups.length < 2;
    this.select.replaceChildren(new Option(this.all));
    for (const { name, weight, isPart } of groups)
      this.select.append(new Option((isPart ? "\u2003" : "") + name +
        (whole ? ` (${formatShare(weight, whole)})` : "")));
  }

  /** @param {ThreadSet | null} chosen */
  show(chosen) {
    this.select.selectedIndex = 1 + this.groups.findIndex((group) => group === chosen);
  }
}

export class ThreadFilter {
  #profile;
  #weights;
  #whole;

  /**
   * @param {Profile} profile
   * @param {Update} update
   */
  constructor(profile, update) {
    const { threads, sites } = profile, weights = new Float64Array(threads.length);

    sites.thread.forEach((thread, site) => {
      weights[thread] += sites.weight[site];
    });
    this.#profile = profile;
    this.#weights = weights;
    this.#whole = profile.isDiff ? 0 : weights.reduce((sum, weight) => sum + weight, 0);
    this.processes = new ThreadMenu("#process", "All processes",
      (process) => update({ process, thread: null }));
    this.threads = new ThreadMenu("#thread", "All threads", (thread) => update({ thread }));

    // Where several processes have one name, each process is listed after that name.
    const named = groupThreads(profile, weights, [...threads.keys()], ({ process }) => process);

    this.processes.fill(named.flatMap((group) => {
      const parts = groupThreads(profile, weights, group.members,
        ({ process, pid }) => `${process}/${pid}`);

      return [group, ...parts.length > 1 ? parts.map((part) => ({ ...part, isPart: true })) : []];
    }), this.#whole);
  }

  /**
   * Offers the threads of a process, and returns them.
   * @param {ThreadSet | null} process
   */
  offer(process) {
    const { threads } = this.#profile;
    const ids = [...threads.keys()]
      .filter((id) => threads[id].name && (!process || process.has(threads[id])));

    this.threads.fill(groupThreads(this.#profile, this.#weights, ids, ({ name }) => name),
      this.#whole);
    return this.threads.groups;
  }
}
