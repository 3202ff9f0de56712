// SPDX-License-Identifier: BSD-2-Clause
// The table of functions, and the callers, callees and lines of its chosen row.
"use strict";

const assert = require("node:assert/strict");
const { HOSTILE, assertRowsOfTop, folded, hostile, output } = require("./profiles.js");

const LOCKS = `db;main;victim;pthread_mutex_lock;[sleeping] 500
db;main;victim;pthread_mutex_lock;[runnable] 100
db;main;victim;compute 100
db;main;other;pthread_mutex_lock;[sleeping] 300
`;

/** walk calls itself. */
const LINES = `app;main (a.py:1);walk (a.py:5) 100
app;main (a.py:1);walk (a.py:6);walk (a.py:5) 200
app;main (a.py:1);walk (a.py:6);walk (a.py:7);visit (a.py:9) 300
app;load (a.py:3);walk (a.py:7);visit (a.py:9) 150
app;load (a.py:3) 250
`;

function open(viewer, text) {
  return viewer.open(output("html", "report", folded(text)));
}

function texts(viewer, selector) {
  return viewer.page.locator(selector).allTextContents();
}

function listed(viewer, title) {
  return texts(viewer, `#details [aria-label=${title}] .entry`);
}

function focused(viewer) {
  return viewer.page.evaluate(() => document.activeElement.textContent);
}

exports.waits_have_a_column_for_each_state = async (viewer) => {
  await open(viewer, LOCKS);
  await assertRowsOfTop(viewer, "report", folded(LOCKS));
  assert.deepEqual(await texts(viewer, "th"),
    ["Self", "Total", "running", "sleeping", "runnable", "Function"]);
  assert.deepEqual((await texts(viewer, "tbody tr:first-child td")).slice(0, 5),
    ["60.0%", "60.0%", "", "500", "100"]);
  await viewer.click("th >> text=running");
  assert.equal((await viewer.rows())[0][2], "compute");
};

exports.a_call_is_highlighted_only_under_its_caller = async (viewer) => {
  await open(viewer, LOCKS);
  await viewer.click("tbody tr >> nth=0");
  assert.equal(await viewer.text("#chips"), "Highlight: victim > pthread_mutex_lock");
  assert.equal(await viewer.text("#matched"), "60.0% matched");
  assert.deepEqual(await viewer.colour("pthread_mutex_lock"), await viewer.colour("victim"));
  await viewer.click("#next");
  assert.equal(await viewer.text("#position"), "1 of 2");
  assert.deepEqual(await listed(viewer, "Callees"), ["50.0%[sleeping]", "10.0%[runnable]"]);

  await viewer.click("#details >> text=Focus");
  assert.equal(await viewer.total(), 700);
  assert(!(await viewer.names()).includes("other"));
};

exports.a_row_lists_its_callers_callees_and_lines = async (viewer) => {
  await open(viewer, LINES);
  await viewer.click("#lines");
  await viewer.click("tbody >> text=walk");
  assert.deepEqual(await listed(viewer, "Callers"),
    ["60.0%main (a.py)", "50.0%walk (a.py)", "15.0%load (a.py)"]);
  assert.deepEqual(await listed(viewer, "Callees"), ["50.0%walk (a.py)", "45.0%visit (a.py)"]);
  assert.deepEqual(await listed(viewer, "Lines"),
    ["50.0%a.py:6", "45.0%a.py:7", "30.0%a.py:5self30.0%"]);
  assert.match(await viewer.hover("walk (a.py)"), /a\.py:6 \(busiest line\)/);

  await viewer.click("#details >> text=load");
  assert.deepEqual(await listed(viewer, "Lines"), ["40.0%a.py:3self25.0%"]);
  await viewer.press("Escape");
  assert(!await viewer.isVisible("#details"));
};
exports.a_row_lists_its_callers_callees_and_lines.firefox = true;

exports.names_in_the_details_stay_text = async (viewer) => {
  await viewer.open(output("html", "report", hostile()));
  for (const { shown } of HOSTILE.slice(0, 3)) {
    await viewer.page.locator(".name", { hasText: shown }).click();
    await viewer.settle();
    assert.equal(await viewer.text("#details h2"), shown);
    assert.deepEqual(await listed(viewer, "Callees"), [`11.1%${shown}`]);
  }
};

exports.a_filtered_table_starts_at_the_top = async (viewer) => {
  const table = viewer.page.locator("#functions");

  await open(viewer, Array.from({ length: 200 }, (_, i) =>
    `${i % 2 ? "odd" : "even"};job_${i} ${i + 1}\n`).join(""));
  for (const filter of [() => viewer.search("job"), () => viewer.choose("#process", "odd")]) {
    assert.equal(await table.evaluate((it) => (it.scrollTop = 900, it.scrollTop)), 900);
    await filter();
    assert.equal(await table.evaluate((it) => it.scrollTop), 0);
  }
};

exports.the_table_works_without_a_mouse = async (viewer) => {
  await open(viewer, LOCKS);
  await viewer.page.focus("th:last-child button");
  await viewer.press("Tab", "ArrowDown", "ArrowDown");
  assert.equal(await focused(viewer), "compute");
  assert.match(await viewer.text("#tooltip"), /^compute\n[^]*Self\s10\.0% · 100 samples/);

  await viewer.press("Enter");
  assert.equal(await viewer.text("#details h2"), "compute");
  assert.equal(await focused(viewer), "compute");
  await viewer.press("f");
  assert.equal(await viewer.text("#chips"), "Focus: compute");
  assert.equal(await focused(viewer), "compute");

  await viewer.press("Escape", "Shift+Tab", "Enter");
  assert.equal(await focused(viewer), "Function");
  assert.equal((await viewer.rows())[0][2], "compute");
};
exports.the_table_works_without_a_mouse.firefox = true;

exports.the_order_of_the_table_is_in_the_URL = async (viewer) => {
  const order = async () =>
    [await viewer.text("th[aria-sort]"), (await viewer.rows())[0][2]].join(": ");

  await open(viewer, LOCKS);
  await viewer.click("th >> text=running");
  await viewer.click("th >> text=Function");
  await viewer.click("th >> text=Function");
  await viewer.reload();
  assert.equal(await order(), "Function: victim > pthread_mutex_lock");
  await viewer.go(-2);
  assert.equal(await order(), "running: compute");
  await viewer.click("#states >> text=running");
  assert.equal(await order(), "Self: victim > pthread_mutex_lock");
  await viewer.go(-1);
  assert.equal(await order(), "running: compute");
};
exports.the_order_of_the_table_is_in_the_URL.firefox = true;

exports.columns_of_states_leave_room_for_a_call = async (viewer) => {
  let text = LOCKS;

  for (const state of ["io", "stopped", "interpreter lock"]) {
    await open(viewer, text += `db;main;load;read;[${state}] 10\n`);
    for (let width = 1000; width <= 1600; width += 50) {
      await viewer.page.setViewportSize({ width, height: 800 });
      assert.deepEqual(await viewer.page.locator(".name span").evaluateAll((parts) =>
        parts.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.textContent)), []);
    }
    assert(await viewer.isVisible("th >> text=running"));
  }
};
exports.columns_of_states_leave_room_for_a_call.window = {};

exports.a_chosen_row_has_the_same_name_above_the_graph = async (viewer) => {
  await open(viewer, "app;main;vfs_write_[k] 5\n");
  await viewer.click("tbody tr >> nth=0");
  assert.equal(await viewer.text("#chips"), "Highlight: vfs_write");
};
