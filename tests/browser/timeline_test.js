// SPDX-License-Identifier: BSD-2-Clause
// States, spans and memory, on real recordings. The reference is what report and info say of them.
"use strict";

const assert = require("node:assert/strict");
const { existsSync } = require("node:fs");
const { assertNear, bpfprof, folded, output } = require("./profiles.js");

const WAITS = `app;work 10
app;work;[interpreter lock] 30
app;flush;[io] 60
app;pool;[sleeping] 900
`;

function recorded(name, ...args) {
  if (!existsSync(name))
    bpfprof("-o", name, ...args);
  return name;
}

function fibers() {
  return recorded("fibers.bpfprof", "--mode", "wall", "--", "ruby", "--disable-gems",
    `${__dirname}/../programs/ruby/scheduler.rb`, "stalls", "50");
}

/** The seconds that the timeline starts and ends at. */
async function bounds(viewer) {
  await viewer.drag(0.0001, 1.001);
  const [, from, to] = (await viewer.text("#chips")).match(/([\d.]+) s to ([\d.]+) s/);

  await viewer.press("Escape");
  return { from: +from, to: +to };
}

/** Gives the tooltip of the track of that name, at a time in seconds. */
async function pointAt(viewer, name, { from, to }, time) {
  const { x, width } = await viewer.page.locator("#tracks").boundingBox();
  const { y, height } = await viewer.page.locator(`#track-names >> text=${name}`).boundingBox();

  await viewer.page.mouse.move(x + width * (time - from) / (to - from), y + height / 2);
  return await viewer.isVisible("#tooltip") ? viewer.text("#tooltip") : "";
}

function longestRun() {
  const [, length, start, fiber] =
    bpfprof("report", fibers(), "-f", "stalls").match(/([\d.]+)ms +([\d.]+)s +(\d+)/).map(Number);

  return { length, start, fiber, middle: start + length / 2000 };
}

exports.states_can_be_hidden = async (viewer) => {
  await viewer.open(output("html", "report", folded(WAITS)));
  assert.deepEqual(await viewer.page.locator("#states > button").allInnerTexts(),
    ["running 1.0%", "sleeping 90.0%", "io 6.0%", "interpreter lock 3.0%"]);

  await viewer.click("#states >> text=sleeping");
  assert.equal(await viewer.total(), 100);
  assertNear((await viewer.frame("flush")).share, 0.6, 0.01);
  assert(!(await viewer.rows()).some((row) => row[2] === "pool"));

  await viewer.page.locator("#states >> text=lock").dblclick();
  await viewer.settle();
  assert.equal(await viewer.total(), 30);
  assert.equal(await viewer.text("#chips"), "Hidden: running, sleeping, io");
  await viewer.press("Escape");
  assert.equal(await viewer.total(), 1000);

  await viewer.open(output("html", "report", folded("app;work 1\n")));
  assert(!await viewer.isVisible("#states"));
};

exports.states_can_be_hidden_in_a_diff = async (viewer) => {
  await viewer.open(output("html", "diff", folded(WAITS),
    folded(WAITS.replace("900", "500").replace("60", "70"))));
  await viewer.click("#states >> text=sleeping");
  assert.match(await viewer.text("#total"), /^Change: \+10 /);
};

exports.a_range_has_its_part_of_a_wait = async (viewer) => {
  await viewer.open(output("html", "record", "--mode", "wall", "--", "sleep", "1"));
  const whole = await bounds(viewer);

  assert.match(await pointAt(viewer, "sleep/", whole, (whole.from + whole.to) / 2),
    /^sleeping\nsleep\/\d+\s+Length\s+1(\.0\d)? s/);
  await viewer.drag(0.5, 0.7);
  const [, from, to] = (await viewer.text("#chips")).match(/([\d.]+) s to ([\d.]+) s/);

  assertNear(await viewer.total(), 1000 * (to - from), 1);
};

exports.shares_of_states_and_threads_are_of_what_is_chosen = async (viewer) => {
  const file = recorded("phases.bpfprof", "--mode", "wall", "--", "sh", "-c",
    '"$PROGRAMS/chain" 150; sleep 0.3');
  const share = async (state) =>
    parseFloat(await viewer.text(`#states button:has-text('${state}') .dim`));
  const option = (name) => viewer.page.locator("#process option", { hasText: name }).textContent();

  await viewer.open(output("html", "report", file));
  assert(await share("running") > 1 && await share("sleeping") < 99);
  assert.doesNotMatch(await option("chain"), /\(0\.0%\)/);
  await viewer.choose("#process", "chain");
  assert(await share("sleeping") < 20);
  await viewer.click("#chips >> text=Process");
  await viewer.drag(0.85, 0.9);
  assert.deepEqual([await share("running"), await share("sleeping")], [0, 100]);
  assert.equal(await option("chain"), "chain (0.0%)");
};

exports.fiber_runs_are_those_of_the_stalls_table = async (viewer) => {
  const { length, start, fiber, middle } = longestRun();

  await viewer.open(output("html", "report", fibers()));
  const tip = await pointAt(viewer, "fibers", await bounds(viewer), middle);
  const [, shownLength, shownStart] = tip.match(/Length\s+([\d.]+) ms\s+From\s+([\d.]+) s/);

  assert.match(tip, new RegExp(`^Fiber ${fiber}\\n`));
  assertNear(+shownLength, length, 0.6);
  assertNear(+shownStart, start, 0.001);
};
exports.fiber_runs_are_those_of_the_stalls_table.runtime = "ruby";

exports.the_timeline_zooms_in = async (viewer) => {
  const { fiber, middle } = longestRun();

  await viewer.open(output("html", "report", fibers()));
  const whole = await bounds(viewer), length = whole.to - whole.from;

  await viewer.drag(...[-0.02, 0.02].map((step) => (middle + step - whole.from) / length));
  await viewer.click("#magnify");
  const part = await bounds(viewer);

  assertNear(part.from, middle - 0.02, 0.003);
  assertNear(part.to, middle + 0.02, 0.003);
  assert.match(await pointAt(viewer, "fibers", part, middle), new RegExp(`^Fiber ${fiber}\\n`));
  await viewer.press("Escape");
  assert.deepEqual(await bounds(viewer), whole);
};
exports.the_timeline_zooms_in.runtime = "ruby";

exports.gc_has_a_track = async (viewer) => {
  await viewer.open(output("html", "record", "--", "ruby", "--disable-gems", "-e",
    "a = Array.new(200_000) { [] }; GC.start while Process.times.utime < 0.5"));
  const whole = await bounds(viewer), tips = [];

  for (let share = 0.5; share < 0.9; share += 0.05)
    tips.push(await pointAt(viewer, "GC", whole, whole.from + share * (whole.to - whole.from)));
  assert(tips.some((tip) => tip.startsWith("Garbage collection")), tips.join());
};
exports.gc_has_a_track.runtime = "ruby";

exports.memory_follows_the_chosen_process = async (viewer) => {
  const file = recorded("steps.bpfprof", "--", "sh", "-c",
    '"$PROGRAMS/chain" 300 & "$PROGRAMS/steps" 50; wait');
  const { resident } = JSON.parse(bpfprof("info", "--json", file));
  const inMiB = ({ peak_bytes: bytes }) => bytes / 2 ** 20;
  const shownPeak = async () => +(await viewer.text("#track-names")).match(/peak ([\d.]+) MiB/)[1];

  await viewer.open(output("html", "report", file));
  assertNear(await shownPeak(), inMiB(resident), 0.06);
  assert.match(
    await pointAt(viewer, "Memory", await bounds(viewer), resident.peak_time_us / 1e6 + 0.015),
    /^20\d\.\d MiB resident[^]*steps\/\d+\s+20\d\.\d MiB/);
  await viewer.drag(0.0001, 0.05);
  assert(await shownPeak() < inMiB(resident) - 50);
  await viewer.press("Escape");
  await viewer.choose("#process", "chain");
  assertNear(await shownPeak(),
    inMiB(resident.processes.find(({ name }) => name === "chain")), 0.01);
};
