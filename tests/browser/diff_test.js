// SPDX-License-Identifier: BSD-2-Clause
"use strict";

const assert = require("node:assert/strict");
const { assertNear, assertRowsOfTop, folded, output, recording } = require("./profiles.js");

const BEFORE = "p;main;same 200\np;main;slower;copy 100\np;main;removed;copy 200\n";
const AFTER = "p;main;same 200\np;main;slower;copy 400\np;main;added 400\n";

function open(viewer, ...options) {
  return viewer.open(output("html", "diff", folded(BEFORE), folded(AFTER), ...options));
}

/** Positive for a red frame, and negative for a blue one. */
async function redness(viewer, name) {
  const [red, , blue] = await viewer.colour(name);

  return red - blue;
}

exports.diff_is_red_and_blue_and_shows_what_is_gone = async (viewer) => {
  await open(viewer);
  assert.equal(await viewer.text("#total"), "Change: +500 samples, +100.0%");
  assert.equal(await redness(viewer, "same"), 0);
  assert(await redness(viewer, "removed") < 0);
  assert(await redness(viewer, "slower") > 0);
  assert(await redness(viewer, "added") > await redness(viewer, "slower"));
  assert.match(await viewer.hover("removed"), /Change\s−200 samples, gone/);

  await viewer.choose("#widths", "Widths: after");
  assert(!(await viewer.names()).includes("removed"));
  await viewer.click("#invert");
  assert.match(await viewer.hover("copy"), /Before\s60\.0% · 300 samples\sAfter\s40\.0% · 400/);
  await viewer.choose("#widths", "Widths: before");
  assertNear((await viewer.frame("copy")).share, 0.6, 0.003);
};

exports.diff_table_starts_with_the_largest_changes = async (viewer) => {
  await open(viewer);
  assert.deepEqual((await viewer.rows()).slice(0, 2),
    [["+400", "+400", "added"], ["+100", "+100", "copy"]]);
  await viewer.click("th >> text=Total");
  assert.deepEqual((await viewer.rows()).slice(2).map((row) => `${row[2]} ${row[1]}`),
    ["added +400", "slower +300", "removed −200", "copy +100", "same 0"]);
};

exports.normalized_diff_compares_shares = async (viewer) => {
  await open(viewer, "--normalize");
  assert.match(await viewer.text("#caption"), /Before\s*500 samples · scaled by 2/);
  assert.equal(await viewer.text("#total"), "Change: none");
  assert(await redness(viewer, "same") < 0);
};

exports.diff_starts_with_the_function_that_grew_and_not_its_runtime = async (viewer) => {
  const side = (weight) => folded(Array.from({ length: 40 }, (_, i) =>
    `py;python3.11+0x10;main (a.py:1);is_known (a.py:7);python3.11+0x${20 + i} ${weight}\n`)
    .join("") + `py;python3.11+0x10;main (a.py:2);deflate ${50 - weight}\n`);
  const args = ["diff", side(1), side(9)];

  await viewer.open(output("html", ...args));
  await assertRowsOfTop(viewer, ...args);
  await viewer.click("#lines");
  assert.deepEqual((await viewer.rows())[0], ["+320", "+320", "is_known (a.py)"]);
  await viewer.choose("#frames", "Frames: native");
  assert.deepEqual((await viewer.rows())[0], ["+320", "+312", "[python3.11]"]);
};
exports.diff_starts_with_the_function_that_grew_and_not_its_runtime.firefox = true;

exports.a_time_keeps_its_sign = async (viewer) => {
  const args = ["diff", recording(), output("bpfprof", "report", recording(), "--name", "crew")];

  await viewer.open(output("html", ...args));
  assert.match(await viewer.text("#total"), /^Change: −\d+ samples \(−[\d.]+ ms\)/);
  assert.match((await viewer.rows())[0][0], /^−[\d.]+ ms$/);
  await viewer.click("#by-thread");
  await assertRowsOfTop(viewer, ...args, "--threads");
};
