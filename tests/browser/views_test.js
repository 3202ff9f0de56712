// SPDX-License-Identifier: BSD-2-Clause
// The switches for frames, lines, threads, values and idle waits. The reference is the terminal's
// table under the same options.
"use strict";

const assert = require("node:assert/strict");
const {
  SHOP, assertNear, assertRowsOfTop, folded, output, recording, worker,
} = require("./profiles.js");

const RUBY = ["ruby", "--disable-gems", "-e",
  "def hottest = 2000.times { _1 * _1 }\nhottest while Process.times.utime < 0.25"];

exports.frames_switch_finds_the_hottest_ruby_method = async (viewer) => {
  const file = output("bpfprof", "record", "--", ...RUBY);

  await viewer.open(output("html", "report", file));
  await assertRowsOfTop(viewer, "report", file);
  for (const frames of ["native", "all", "interp"]) {
    await viewer.choose("#frames", `Frames: ${frames}`);
    await assertRowsOfTop(viewer, "report", file, "--frames", frames);
  }
  assert.match((await viewer.rows()).slice(0, 2).join(), /hottest/);
  assert.doesNotMatch(await viewer.text("#legend"), /native/);
  await viewer.click("#lines");
  await viewer.reload();
  await assertRowsOfTop(viewer, "report", file, "--frames", "interp", "--lines");
};
Object.assign(exports.frames_switch_finds_the_hottest_ruby_method,
  { runtime: "ruby", firefox: true });

exports.a_run_collects_what_its_options_hide = async (viewer) => {
  await viewer.open(output("html", "record", "--frames", "native", "--", ...RUBY));
  assert.equal(await viewer.page.inputValue("#frames"), "native");
  assert.doesNotMatch((await viewer.rows()).join(), /hottest/);
  await viewer.choose("#frames", "Frames: interp");
  await viewer.click("#lines");
  assert.match((await viewer.rows()).join(), /hottest \(-e:1\)/);
};
exports.a_run_collects_what_its_options_hide.runtime = "ruby";

exports.lines_and_threads_start_as_the_options_chose = async (viewer) => {
  await viewer.open(output("html", "report", recording(), "--threads", "--lines"));
  await assertRowsOfTop(viewer, "report", recording(), "--threads", "--lines");
  await viewer.click("#lines");
  await assertRowsOfTop(viewer, "report", recording(), "--threads");
  await viewer.hover("shell");
  await viewer.press("f");
  const total = await viewer.total();

  await viewer.click("#by-thread");
  assert.deepEqual([await viewer.text("#chips"), await viewer.total()], ["Focus: shell", total]);
  await viewer.press("Escape");
  await assertRowsOfTop(viewer, "report", recording());
  assert(!(await viewer.names()).some((name) => name.startsWith("second/")));

  await viewer.open(output("html", "report", recording(), "--group-by", "pid"));
  await assertRowsOfTop(viewer, "report", recording(), "--group-by", "pid");
};

exports.switches_that_can_show_nothing_are_hidden = async (viewer) => {
  const file = folded(`${SHOP.replaceAll(" (views.py)", "")}vfs_read_[k];copy 5\n`);

  await viewer.open(output("html", "report", file), "#frames=interp&value=count&row=none");
  assert.equal(await viewer.page.locator("#views > :visible").count(), 0);
  await assertRowsOfTop(viewer, "report", file);
};

exports.idle_waits_are_summed_apart = async (viewer) => {
  const isIdle = (name) => name.startsWith("_worker (");

  await viewer.open(output("html", "report", worker()));
  await assertRowsOfTop(viewer, "report", worker());
  assert.match(await viewer.text("#idle"), /^Idle, and summed apart: [\d.]+ s of 8 threads/);
  assert.doesNotMatch(await viewer.text("#total"), /of all/);
  await viewer.search("_worker (");
  assert.equal(await viewer.text("#matched"), "0.0% matched");
  await viewer.search("");

  await viewer.click("#idle >> text=Show");
  assert(isIdle((await viewer.rows())[0][2]) && (await viewer.names()).some(isIdle));
  await viewer.choose("#thread", (await viewer.text("#thread option >> nth=-1")).trim());
  assert.match(await viewer.text("#idle"), /^Idle, and counted in: \d+ ms of 1 thread/);
};
exports.idle_waits_are_summed_apart.runtime = "cpython";

exports.waits_can_be_timed_or_counted = async (viewer) => {
  await viewer.open(output("html", "record", "--mode", "offcpu", "--", "ruby", "--disable-gems",
    "-e", "def once = sleep(0.3)\ndef often = sleep(0.001)\nonce\n30.times { often }"));
  assert.match((await viewer.rows())[0][2], /once.* > Kernel#sleep/);
  await viewer.choose("#value", "Value: count");
  assert.match((await viewer.rows())[0][2], /often.* > Kernel#sleep/);
  const column = (await viewer.page.locator("th").allTextContents()).indexOf("sleeping");

  assertNear(+await viewer.text(`tbody td >> nth=${column}`), 30, 5);

  // A wait counts where it starts, so nothing counts in the middle of the long one.
  await viewer.search("once");
  await viewer.drag(0.45, 0.5);
  assert.equal(await viewer.total(), 0);
  await viewer.choose("#value", "Value: time");
  assert.equal(await viewer.text("#matched"), "100.0% matched");
};
exports.waits_can_be_timed_or_counted.runtime = "ruby";

exports.a_link_cannot_set_a_switch_that_is_hidden = async (viewer) => {
  const file = output("bpfprof", "record", "--", `${process.env.PROGRAMS}/inlined`, "50");

  await viewer.open(output("html", "report", file), "#threads=1");
  assert(!await viewer.isVisible("#by-thread"));
  await assertRowsOfTop(viewer, "report", file);
};
