// SPDX-License-Identifier: BSD-2-Clause
// The profile, as html.c writes it. Nothing in it changes. Its tables are arrays, by number:
//
//   label   a name and a shade: a function, a process or a thread
//   node    of the upright call tree; a parent has a lower number than its children
//   site    a thread and the node that it was in, with their weight
//   cell    the weight of a site in one tick of time
//   lane    one thread's spans of one kind
//   memory  a series of resident sizes
import { Unit } from "./unit.js";
/** @import { Columns } from "./columns.js" */

/** The first node, and its label. */
export const ROOT = 0;

/** States, as in state.h. */
export const RUNNING = 0;
export const SLEEPING = 1;

/**
 * Times are in nanoseconds from the start of the run.
 * @typedef {{ process: string, pid: number, name: string }} Thread
 * @typedef {{ thread: number, kind: number, spans: Span[] }} Lane
 * @typedef {{ pid: number, name: string, times: Float64Array, sizes: Float64Array }} Series
 *
 * @typedef {object} Span
 * @property {number} start
 * @property {number} length
 * @property {number} value A state or a fiber.
 * @property {number} count How many short spans it stands for; 0 if it is an estimate.
 * @property {number} share The part of its length that those spans took.
 */

export class Profile {
  /** @param {Columns} columns */
  constructor(columns) {
    const colours = columns.texts("shade.colour"), pids = columns.numbers("thread.pid");
    const names = columns.texts("thread.name"), stateColours = columns.texts("state.colour");
    const labelStates = columns.indexes("label.state");
    const [beforeScale = 1, scale = 1] = columns.texts("diff.scale").map(Number);

    this.unit = new Unit(columns.texts("unit.name")[0], columns.number("unit.nsec"));
    this.ink = columns.texts("ink")[0];
    this.shades = columns.texts("shade.name").map((name, i) => ({ name, colour: colours[i] }));
    this.gcColour = colours[columns.number("shade.gc")];
    this.states = columns.texts("state.name").map((name, i) => ({ name, colour: stateColours[i] }));
    this.labels = {
      name: columns.texts("label.name"),
      /** What folded text adds to the name, such as "_[k]". */
      suffix: columns.texts("label.suffix"),
      shade: columns.indexes("label.shade"),
    };
    this.nodes = readNodes(columns, this.labels.name.length);
    this.places = {
      file: columns.texts("place.file"),
      line: columns.numbers("place.line"),
      module: columns.texts("place.module"),
      several: columns.indexes("place.several"),
    };
    /** @type {Thread[]} */
    this.threads = columns.texts("thread.process")
      .map((process, i) => ({ process, pid: pids[i] ?? 0, name: names[i] ?? "" }));
    this.isFolded = columns.number("folded") > 0;
    this.isDiff = columns.texts("diff.scale").length > 0;
    const siteNodes = addUpSteps(columns.indexes("site.step"));

    this.sites = {
      thread: columns.indexes("site.thread"),
      node: siteNodes,
      state: siteNodes.map((node) => labelStates[this.nodes.label[node]]),
      weight: columns.numbers("site.weight").map((weight) => weight * scale),
      before: columns.numbers("site.before").map((weight) => weight * beforeScale),
    };
    /** A bit for each state. */
    this.presentStates = this.sites.state.reduce((bits, state) => bits | 1 << state, 0);
    this.hasWaits = (this.presentStates & ~(1 << RUNNING)) > 0;
    this.time = readTime(columns);
    this.lanes = readLanes(columns);
    /** The first series is the sum of the others. */
    this.memory = readMemory(columns);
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

/** @param {Int32Array} steps Zigzag differences, which become the values. */
function addUpSteps(steps) {
  for (let i = 0, value = 0; i < steps.length; i++)
    steps[i] = value += (steps[i] >>> 1) ^ -(steps[i] & 1);
  return steps;
}

/**
 * @param {Columns} columns
 * @param {number} labelCount
 */
function readNodes(columns, labelCount) {
  const label = columns.indexes("node.label"), parent = columns.indexes("node.up");
  const count = label.length;
  // No node has the root for a child or a sibling, so it stands for none.
  const firstChild = new Int32Array(count), nextSibling = new Int32Array(count);
  const isOutermost = new Uint8Array(count), open = new Int32Array(labelCount);

  for (let node = count - 1; node > ROOT; node--) {
    parent[node] = node - parent[node];
    nextSibling[node] = firstChild[parent[node]];
    firstChild[parent[node]] = node;
  }
  for (let node = firstChild[ROOT]; node;) {
    isOutermost[node] = open[label[node]]++ ? 0 : 1;
    let next = firstChild[node];

    for (; !next && node; node = parent[node]) {
      open[label[node]]--;
      next = nextSibling[node];
    }
    node = next;
  }
  return {
    count, label, parent, firstChild, nextSibling,
    /** Whether no caller of a node has the same label. This makes recursion count once. */
    isOutermost,
    /** Empty in a diff. */
    place: columns.indexes("node.place"),
  };
}

/**
 * Null if the samples have no times.
 * @param {Columns} columns
 */
function readTime(columns) {
  const counts = columns.indexes("site.cells"), cellTick = columns.indexes("cell.step");
  const firstCell = new Int32Array(counts.length + 1);

  if (!columns.number("time.ticks"))
    return null;
  for (let site = 0; site < counts.length; site++) {
    firstCell[site + 1] = firstCell[site] + counts[site];
    for (let cell = firstCell[site] + 1; cell < firstCell[site + 1]; cell++)
      cellTick[cell] += cellTick[cell - 1];
  }
  return {
    /** In nanoseconds, like the period between samples. */
    tick: 1000 * columns.number("time.tick"),
    period: columns.number("unit.period"),
    /** The ticks from the start of the run to tick 0. */
    first: columns.number("time.first"),
    ticks: columns.number("time.ticks"),
    /** A site's cells are those from its own entry up to the next site's entry. */
    firstCell,
    cellTick,
    cellWeight: columns.numbers("cell.weight"),
  };
}

/**
 * @param {Columns} columns
 * @returns {Lane[]}
 */
function readLanes(columns) {
  const [kinds, threads, steps, lengths, shares, values, counts] = [
    "lane.kind", "lane.thread", "span.step", "span.length", "span.share", "span.value",
    "span.count",
  ].map((name) => columns.numbers(name));
  let next = 0;

  return Array.from(columns.numbers("lane.spans"), (length, lane) => {
    let start = 0;
    const spans = Array.from({ length }, () => {
      const i = next++;

      start += 1000 * steps[i];
      return {
        start, length: 1000 * lengths[i], share: 1000 * (shares[i] || lengths[i]),
        value: values[i], count: counts[i],
      };
    });

    return { thread: threads[lane], kind: kinds[lane], spans };
  });
}

/**
 * @param {Columns} columns
 * @returns {Series[]}
 */
function readMemory(columns) {
  const steps = columns.numbers("size.step"), changes = columns.numbers("size.change");
  const pids = columns.numbers("memory.pid"), names = columns.texts("memory.name");
  let end = 0;

  return Array.from(columns.numbers("memory.sizes"), (count, i) => {
    let time = 0, size = 0;

    end += count;
    return {
      pid: pids[i],
      name: names[i],
      times: steps.slice(end - count, end).map((step) => time += 1000 * step),
      sizes: changes.slice(end - count, end)
        .map((zigzag) => size += 512 * (zigzag % 2 ? -zigzag - 1 : zigzag)),
    };
  });
}

/** @typedef {NonNullable<Profile["time"]>} Time */
