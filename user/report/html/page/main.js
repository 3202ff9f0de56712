// SPDX-License-Identifier: BSD-2-Clause
// Joins the parts. Every change of the state leads to render(), in which a step is repeated only if
// what it depends on has changed.
import { Address } from "./address.js";
import { BoxTree } from "./boxes.js";
import { Columns } from "./columns.js";
import { Controls } from "./controls.js";
import { Cursor } from "./cursor.js";
import { PageData } from "./data.js";
import { Details } from "./details.js";
import { find } from "./dom.js";
import { Flame } from "./flame.js";
import { keepFocus } from "./keyboard.js";
import { Legend } from "./legend.js";
import { Matches, showPosition } from "./matches.js";
import { findLabels, makeHighlight } from "./search.js";
import { chooseSites, makeSlice } from "./slice.js";
import { initialState, memo } from "./state.js";
import { listChoices, showCaption, showChoices, showMatched, showTotal } from "./status.js";
import { StateSwitch } from "./switch.js";
import { FunctionTable } from "./table.js";
import { ThreadFilter } from "./threads.js";
import { Timeline } from "./timeline.js";
import { makeTracks } from "./tracks.js";
import { ViewSwitches } from "./views.js";
/** @import { ThreadSet, Update } from "./state.js" */

const ROWS_AROUND_MATCH = 6;

/** Returns a function that runs its last argument whenever any other argument has changed. */
function onChange() {
  let action = () => {};
  const run = memo((/** @type {unknown[]} */ ..._inputs) => action());

  return (/** @type {unknown[]} */ inputs, /** @type {() => void} */ latest) => {
    action = latest;
    run(...inputs);
  };
}

class App {
  #state = initialState();
  #isScheduled = false;
  /** @type {ReturnType<typeof listChoices>} */
  #choices = [];
  /** @type {Matches | null} */
  #matches = null;
  #steps = {
    sites: memo(chooseSites), threadSites: memo(chooseSites), slice: memo(makeSlice),
    found: memo(findLabels), highlight: memo(makeHighlight), matched: memo(showMatched),
    total: memo(showTotal), tree: onChange(), flame: onChange(),
    table: onChange(), timeline: onChange(), matches: onChange(), details: onChange(),
    caption: memo(showCaption),
    threads: memo((/** @type {ThreadSet | null} */ process) => this.filter.offer(process)),
  };

  /** @type {Update} */
  #update = (change) => {
    Object.assign(this.#state, change);
    if (!this.#isScheduled)
      requestAnimationFrame(() => keepFocus(() => this.#render()));
    this.#isScheduled = true;
  };

  /** @param {Columns} columns */
  constructor(columns) {
    const data = new PageData(columns), update = this.#update;
    const defaults =
      { ...initialState(), ...data.firstView, inverted: columns.number("view.invert") > 0 };

    this.columns = columns;
    this.views = new ViewSwitches(data, this.#state, update);
    const profile = this.views.profileOf(defaults);

    find("#widths").hidden = !profile.isDiff;
    this.filter = new ThreadFilter(profile, update);
    this.states = new StateSwitch(profile, update);
    this.timeline = profile.time && new Timeline(profile.time, update);
    this.legend = new Legend(profile, update);
    this.table = new FunctionTable(update, columns.number("view.limit"));
    this.details = new Details(update);
    this.address = new Address({
      profile: (state) => this.views.profileOf(state),
      offersThreads: this.views.offersThreads,
      processes: () => this.filter.processes.groups,
      threads: ({ process }) => this.#steps.threads(process),
    }, () => ({ ...defaults, dark: initialState().dark }), update);
    update(this.address.read());
    this.tree = this.#makeTree();
    this.flame = new Flame(this.tree);
    this.cursor = new Cursor(this.flame, update);
    this.controls = new Controls(this.#state, update, (key) => this.cursor.press(key),
      () => update(this.#choices[0]?.undo ?? {}), (step) => this.#goToMatch(step));
    new ResizeObserver(() => update({})).observe(this.flame.scroller, { box: "border-box" });
    this.#watchDensity();
  }

  get profile() {
    return this.views.profileOf(this.#state);
  }

  /** The pixel ratio changes when the window moves to another screen. */
  #watchDensity() {
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", () => {
      this.#update({});
      this.#watchDensity();
    }, { once: true });
  }

  #sites() {
    const { showsIdle, focus, hiddenStates, process, thread } = this.#state;

    return this.#steps.sites(this.profile, showsIdle, focus, hiddenStates, process, thread);
  }

  #slice() {
    return this.#steps.slice(this.profile, this.#sites(), this.#state.range, this.#state.widths);
  }

  #makeTree() {
    return new BoxTree(this.profile, this.#slice(), this.#state.inverted, this.#state.focus);
  }

  /** @param {1 | -1} step */
  #goToMatch(step) {
    // The query may have been typed since the last frame.
    this.#render();
    const box = this.#matches?.step(step);

    if (box)
      this.#state.zoom = this.flame.zoomFor(box).path();
    this.#render();
    if (box)
      this.cursor.hold(box, ROWS_AROUND_MATCH);
  }

  #render() {
    const { profile, filter, flame } = this, state = this.#state, steps = this.#steps;
    const slice = this.#slice(), found = steps.found(profile, state.query, state.holdsPattern);
    const highlight = steps.highlight(profile, found, state.row, state.shade);

    this.#isScheduled = false;
    steps.tree([slice, state.inverted], () => {
      this.tree = this.#makeTree();
    });
    steps.matches([this.tree, highlight], () => {
      this.#matches = highlight && new Matches(this.tree, highlight);
    });
    const zoomed = this.tree.follow(state.zoom);

    this.address.write(state);
    this.controls.show(state);
    this.views.show(state);
    steps.caption(this.columns, profile.scales);
    steps.threads(state.process);
    filter.showShares(profile, state);
    filter.processes.show(state.process);
    filter.threads.show(state.thread);
    this.states.show(profile, state);
    steps.total(profile, slice, state.showsIdle);
    steps.matched(slice, highlight);
    showPosition(this.#matches, state.holdsPattern);
    this.#choices = listChoices(profile, state, zoomed);
    showChoices(this.#choices, this.#update);
    this.legend.show(profile, slice, state.shade);
    this.#renderTimeline(highlight);

    const size = [flame.scroller.offsetWidth, flame.scroller.offsetHeight, devicePixelRatio];

    steps.flame([zoomed, highlight, ...size, state.dark], () => {
      flame.show(this.tree, zoomed, this.#matches);
      this.cursor.refresh();
    });
    if (!state.showsTable)
      return;
    steps.table([slice, found, state.sort, state.reversed],
      () => this.table.show(profile, slice, found, state));
    steps.details([slice, state.row], () => this.details.show(profile, slice, state.row));
    this.table.choose(state.row);
  }

  /** @param {ReturnType<typeof makeHighlight>} highlight */
  #renderTimeline(highlight) {
    const { profile, timeline } = this, { time } = profile, state = this.#state;

    find("#timeline").hidden = !timeline || !state.showsTimeline;
    if (!timeline || !time || !state.showsTimeline)
      return;
    const size = [timeline.area.clientWidth, devicePixelRatio], sites = this.#sites();

    this.#steps.timeline([sites, highlight, state.window, ...size, state.dark], () => {
      const threadSites = this.#steps.threadSites(profile, state.showsIdle, state.focus,
        state.hiddenStates, state.process);
      const shown = { sites, threadSites, threads: this.filter.threads.groups, highlight };

      timeline.show((width) => makeTracks(profile, time, state, shown, width), state.thread,
        state.window);
    });
    timeline.showRange(state.range);
  }
}

Columns.unpack(find("#data").textContent).then((columns) => new App(columns)).catch((error) => {
  find("#caption").textContent = `The profile cannot be shown: ${error.message}. ` +
    "The file may be cut off, or the browser older than 2023.";
  throw error;
});
