// SPDX-License-Identifier: BSD-2-Clause
// Threads, times and lines, on a real recording. The reference is folded text, filtered alike.
"use strict";

const assert = require("node:assert/strict");
const { output, recording, weigh } = require("./profiles.js");

const ALL = /./;

function open(viewer, ...options) {
  return viewer.open(output("html", "report", recording(), ...options));
}

/** The selected range, as --time takes it. */
async function selectedTime(viewer) {
  return (await viewer.text("#chips")).match(/([\d.]+) s to ([\d.]+) s/).slice(1).join("-");
}

exports.page_of_a_run_has_its_totals_and_lines = async (viewer) => {
  const total = weigh(ALL);

  await viewer.open("run.html");
  assert.equal(await viewer.total(), total);
  assert.match(await viewer.text("#caption"),
    new RegExp(`^cpu-clock at 997 Hz · [\\d.]+ s · ${total} samples`));
  assert.match(await viewer.hover("shell"), new RegExp(
    `inlined[^]* ${weigh(/;shell_/)} samples \\(\\d+ ms\\)[^]*tests/programs/inlined.c:\\d+`));
};

exports.process_and_thread_filters_agree_with_report = async (viewer) => {
  await open(viewer);
  await viewer.choose("#process", "crew");
  assert.equal(await viewer.total(), weigh(/^crew;/));
  assert(!(await viewer.names()).includes("inlined"));

  await viewer.choose("#process", "crew/");
  assert.equal(await viewer.total(),
    weigh(/^crew;/, "--pid", (await viewer.text("#chips")).match(/crew\/(\d+)/)[1]));

  await viewer.choose("#thread", "second/");
  assert.equal(await viewer.total(), weigh(/;second\//, "--threads"));
  assert((await viewer.names()).includes("thread_job"));
  assert(!(await viewer.rows()).some((row) => row[2] === "main_job"));

  await viewer.click("#chips >> text=Process");
  await viewer.click("#track-names >> text=inlined/");
  assert.equal(await viewer.total(), weigh(/^inlined;/));
};

exports.range_agrees_with_report = async (viewer) => {
  await open(viewer);
  await viewer.drag(0.001, 0.5);
  const early = await viewer.total();

  assert.equal(early, weigh(ALL, "--time", await selectedTime(viewer)));
  assert(early < weigh(ALL));

  await viewer.drag(0.999, 0.9);
  assert.equal(await viewer.total(), weigh(ALL, "--time", await selectedTime(viewer)));
  assert((await viewer.names()).includes("crew") && !(await viewer.names()).includes("inlined"));
  assert(!(await viewer.rows()).some((row) => row[2] === "shell"));

  const before = await selectedTime(viewer);

  await viewer.press("ArrowLeft", "Shift+ArrowLeft");
  assert.notEqual(await selectedTime(viewer), before);
  await viewer.choose("#process", "crew");
  assert.equal(await viewer.total(), weigh(/^crew;/, "--time", await selectedTime(viewer)));

  await viewer.click("#tracks");
  assert.equal(await viewer.total(), weigh(/^crew;/));
};

exports.merged_recordings_share_one_timeline = async (viewer) => {
  await open(viewer, recording());
  await viewer.drag(0.3, 0.7);
  assert.equal(await viewer.total(), 2 * weigh(ALL, "--time", await selectedTime(viewer)));
};

exports.recording_without_samples_has_no_timeline = async (viewer) => {
  await open(viewer, "--time", "1000-");
  assert(await viewer.isVisible("text=No samples") && !await viewer.isVisible("#timeline"));
};

exports.view_options_are_honoured = async (viewer) => {
  await open(viewer, "--threads", "--lines", "--group-by", "pid", "-U");
  const names = (await viewer.names()).join("\n");

  assert.match(names, /^crew\/\d+$/m);
  assert.match(names, /^second\/\d+$/m);
  assert.match(names, /^shell \(tests\/programs\/inlined.c:\d+\)$/m);
  assert.doesNotMatch(await viewer.text("#legend"), /kernel/);

  for (const options of [["-K"], ["--frames", "interp"]]) {
    await open(viewer, ...options);
    assert.equal(await viewer.total(), weigh(ALL, ...options));
    assert.doesNotMatch(await viewer.text("#legend"), /native/);
  }
};

exports.events_are_counted_in_their_own_unit = async (viewer) => {
  await viewer.open(output("html", "record", "-e", "page-faults", "-c", "10", "--", "ls"));
  assert.match(await viewer.text("#caption"), /^every 10 page-faults/);
  assert.match(await viewer.hover("all"), /100\.0% · [\d,]+0 page-faults\n/);
};

exports.bars_of_the_first_track_add_up_to_what_is_chosen = async (viewer) => {
  const sumOfBars = () => viewer.page.locator("#tracks").evaluate((tracks) => {
    const { left, right, top } = tracks.getBoundingClientRect(), bars = new Map();

    for (let clientX = left + 1; clientX < right; clientX += 2) {
      tracks.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY: top + 30 }));
      const [, start, total] = document.querySelector("#tooltip").innerText
        .match(/from (.*)[^]*Total\s+(\d+)/);

      bars.set(start, +total);
    }
    return [...bars.values()].reduce((sum, total) => sum + total);
  });

  await viewer.open(output("html", "report", recording()));
  assert.equal(await sumOfBars(), await viewer.total());
  await viewer.choose("#process", "crew");
  assert.equal(await sumOfBars(), await viewer.total());
  await viewer.choose("#thread", "second");
  assert.equal(await sumOfBars(), await viewer.total());
};
