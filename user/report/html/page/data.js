// SPDX-License-Identifier: BSD-2-Clause
// The data, as html.c writes it. Nothing in it changes. Its tables are arrays, by number:
//
//   label   a name and a shade: a function, one of its lines, a process or a thread
//   tree    one for each choice of frames that the page offers; all have the same labels
//   site    a thread, with its node in each tree and its weight in each value
//   cell    the weight of a site in one tick of time
//   lane    one thread's spans of one kind
//   memory  a series of resident sizes
import { memo } from "./state.js";
import { Unit } from "./unit.js";
/** @import { Columns } from "./columns.js" */

/** As in view.h. */
export const FRAME_CHOICES = ["mixed", "all", "interp", "native"];

/**
 * Times are in nanoseconds from the start of the run.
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

export class PageData {
  /** @param {Columns} columns */
  constructor(columns) {
    const colours = columns.texts("shade.colour"), stateColours = columns.texts("state.colour");

    this.ink = columns.texts("ink")[0];
    this.shades = columns.texts("shade.name").map((name, i) => ({ name, colour: colours[i] }));
    this.gcColour = colours[columns.number("shade.gc")];
    this.states = columns.texts("state.name").map((name, i) => ({ name, colour: stateColours[i] }));
    this.labels = {
      name: columns.texts("label.name"),
      /** What folded text adds to the name, such as "_[k]". */
      suffix: columns.texts("label.suffix"),
      shade: columns.indexes("label.shade"),
      state: columns.indexes("label.state"),
      /** The file and the line, if the label is of one line. */
      source: columns.texts("label.source"),
      /** The same label without its line. */
      function: columns.indexes("label.function").map((distance, label) => label - distance),
    };
    this.places = { file: columns.texts("place.file"), module: columns.texts("place.module") };
    this.isFolded = columns.number("folded") > 0;
    this.isDiff = columns.texts("diff.scale.0").length > 0;
    /** Whether --group-by gives each process rows of its own. */
    this.isGrouped = columns.number("view.grouped") > 0;
    this.threads = readThreads(columns, this.labels.name, this.isDiff);
    this.siteThreads = columns.indexes("site.thread");
    this.lanes = readLanes(columns);
    /** The first series is the sum of the others. */
    this.memory = readMemory(columns);

    this.frameChoices = FRAME_CHOICES.filter((_, i) => columns.number("view.choices") >> i & 1);
    this.valueNames = columns.texts("value.name");
    this.hasLines = this.labels.source.some(Boolean);
    this.hasThreads = columns.indexes("thread.named").filter(Boolean).length > 1;
    /** What the options chose. */
    this.firstView = {
      frames: FRAME_CHOICES[columns.number("view.frames")],
      lines: columns.number("view.lines") > 0,
      byThread: columns.number("view.threads") > 0,
      value: this.valueNames[0],
    };
    // An address can name a view that this page lacks, and then gets the first.
    this.tree = memo((/** @type {string} */ frames) => readTree(columns, this.labels.name.length,
      FRAME_CHOICES.indexOf(this.frameChoices.includes(frames) ? frames : this.firstView.frames)));
    this.value = memo((/** @type {string} */ name) =>
      readValue(columns, Math.max(this.valueNames.indexOf(name), 0)));
  }
}

/**
 * The two sides of a diff have different threads, so those get no name to be chosen by.
 * @param {Columns} columns
 * @param {string[]} names By label.
 * @param {boolean} isDiff
 */
function readThreads(columns, names, isDiff) {
  const [labels, pids, named, bare] =
    ["label", "pid", "named", "bare"].map((name) => columns.numbers(`thread.${name}`));

  return Array.from(columns.indexes("thread.process"), (process, i) => ({
    process: names[process], pid: pids[i], name: named[i] && !isDiff ? names[labels[i]] : "",
    label: labels[i],
    /** Whether its stacks are from folded text that names no process. */
    isBare: bare[i] > 0,
  }));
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
 * @param {number} choice
 */
function readTree(columns, labelCount, choice) {
  /** @param {string} name */
  const read = (name) => columns.indexes(`${name}.${choice}`);
  const label = read("node.label"), parent = read("node.up"), origin = new Int32Array(label.length);
  const place = read("node.place"), lastPlaces = new Int32Array(labelCount);

  for (let node = 0; node < label.length; node++) {
    place[node] = (lastPlaces[label[node]] = place[node] || lastPlaces[label[node]]) - 1;
    parent[node] = node - parent[node];
    origin[node] = node;
  }
  return {
    label, parent, origin, siteNodes: addUpSteps(read("site.step")),
    /** It is -1 for a process, and empty in a diff. */
    place,
    /** A node, a caller and a label for each node whose row is not that of its own label. */
    nodeRows: read("rows.node"),
    /** The same for each node whose self weight goes to yet another row. */
    selfRows: read("rows.self"),
  };
}

/**
 * @param {Columns} columns
 * @param {number} value
 */
function readValue(columns, value) {
  const scales = columns.texts(`diff.scale.${value}`).map(Number);
  const [beforeScale = 1, scale = 1] = scales;

  return {
    unit: new Unit(columns.texts("value.unit")[value], columns.numbers("value.nsec")[value]),
    scales,
    weight: columns.numbers(`site.weight.${value}`).map((weight) => weight * scale),
    before: columns.numbers(`site.before.${value}`).map((weight) => weight * beforeScale),
    /** Whether a site is the one wait of a thread that slept through the whole run. */
    isIdle: columns.indexes("site.idle").map((bits) => bits >> value & 1),
    time: readTime(columns, value),
  };
}

/**
 * Null if the samples have no times.
 * @param {Columns} columns
 * @param {number} value
 */
function readTime(columns, value) {
  const counts = columns.indexes(`site.cells.${value}`);
  const cellTick = columns.indexes(`cell.step.${value}`);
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
    cellWeight: columns.numbers(`cell.weight.${value}`),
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
