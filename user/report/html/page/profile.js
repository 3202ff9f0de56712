// SPDX-License-Identifier: BSD-2-Clause
// The profile in one view: one tree of the data (data.js), with or without lines and threads, and
// one value. Nothing in it changes. Labels, threads and sites have the same numbers in every view.
import { Rows } from "./rows.js";
import { findOutermost, linkChildren, relabel, withThreads } from "./tree.js";
/** @import { PageData } from "./data.js" */

/** The first node, and its label. */
export const ROOT = 0;

/** States, as in state.h. */
export const RUNNING = 0;
export const SLEEPING = 1;

export class Profile {
  /**
   * @param {PageData} data
   * @param {string} frames These four are as in the State.
   * @param {boolean} lines
   * @param {boolean} byThread
   * @param {string} value
   */
  constructor(data, frames, lines, byThread, value) {
    const { labels, threads, siteThreads } = data, written = data.tree(frames);
    const { unit, scales, time, weight, before, isIdle } = data.value(value);
    const withLines = !byThread ? written :
      withThreads(written, siteThreads.map((thread) => threads[thread].label));
    const shownLabels = lines ? labels.function.map((_, label) => label) : labels.function;
    const { label, parent, origin, siteNodes, merged } = relabel(withLines, shownLabels);
    const links = { parent, ...linkChildren(parent) };

    this.ink = data.ink;
    this.shades = data.shades;
    this.gcColour = data.gcColour;
    this.states = data.states;
    this.labels = labels;
    this.places = data.places;
    this.threads = threads;
    this.isFolded = data.isFolded;
    this.isDiff = data.isDiff;
    this.lanes = data.lanes;
    this.memory = data.memory;
    this.unit = unit;
    this.scales = scales;
    this.time = time;

    /** By label, whether a node of this view has it. */
    this.hasLabel = new Uint8Array(labels.name.length);
    for (let node = ROOT; node < label.length; node++)
      this.hasLabel[label[node]] = 1;
    this.nodes = {
      count: label.length, label, origin, ...links,
      isOutermost: findOutermost(links, label, labels.name.length),
    };
    /** The same tree with a node for each line, and what each of those is in the view. */
    this.lineNodes = { ...withLines, shown: merged };
    this.written = written;
    this.sites = {
      thread: siteThreads, node: siteNodes, weight, before, isIdle,
      state: siteNodes.map((node) => labels.state[label[node]]),
    };
    /** A bit for each state. */
    this.presentStates = this.sites.state.reduce((bits, state) => bits | 1 << state, 0);
    this.hasWaits = (this.presentStates & ~(1 << RUNNING)) > 0;
    /** @type {Rows} */
    this.rows = new Rows(this, shownLabels, byThread ? 2 : +data.isGrouped);
  }

  /** @param {number} label */
  shadeOf(label) {
    return this.shades[this.labels.shade[label]];
  }

  /**
   * Folded text from other tools has a function where ours has the process.
   * @param {number} label
   */
  isFunction(label) {
    return this.isFolded ? label !== ROOT : this.labels.shade[label] !== this.labels.shade[ROOT];
  }
}

/**
 * @typedef {PageData["threads"][number]} Thread
 * @typedef {NonNullable<Profile["time"]>} Time
 */
