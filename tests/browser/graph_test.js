// SPDX-License-Identifier: BSD-2-Clause
// The graph and the table, on folded text, whose every figure is known.
"use strict";

const assert = require("node:assert/strict");
const { readFileSync, writeFileSync } = require("node:fs");
const { HOSTILE, SHOP, assertNear, folded, hostile, output } = require("./profiles.js");

function open(viewer, text, ...options) {
  return viewer.open(output("html", "report", folded(text), ...options));
}

async function assertShare(viewer, name, share) {
  assertNear((await viewer.frame(name)).share, share, 0.003);
}

async function isFaded(viewer, name) {
  return (await viewer.colour(name))[3] < 128;
}

async function tableNames(viewer) {
  return (await viewer.rows()).map((row) => row[2]);
}

exports.frames_are_as_wide_as_their_weights = async (viewer) => {
  await open(viewer, SHOP);
  assert.equal(await viewer.total(), 1000);
  assert.equal(await viewer.text("h1"), "shop, cron");
  assert.match(await viewer.text("#caption"), /1,000 samples\s*10\.0% of stacks truncated/);
  assert(!await viewer.isVisible("#timeline") && !await viewer.isVisible("#thread"));
  for (const [name, share] of Object.entries({ all: 1, serve: 0.65, parse: 0.4, sweep: 0.1 }))
    await assertShare(viewer, name, share);
  assert((await viewer.frame("serve")).y < (await viewer.frame("main")).y);
  assert.match(await viewer.hover("parse"), /40\.0% · 400 samples\sSelf\s10\.0% · 100 samples/);
};
exports.frames_are_as_wide_as_their_weights.firefox = true;

exports.each_kind_has_the_colour_of_its_legend = async (viewer) => {
  const kinds = {
    "p": "process, thread", "[truncated]": "truncated", "n": "native", "i": "inlined", "j": "JIT",
    "s (a.py)": "interpreted", "e [eval]": "eval", "[gc]": "GC", "k": "kernel",
    "[missing]": "missing",
  };
  const colours = new Set();

  await open(viewer, "p;[truncated];n;i_[i];[missing];j_[j];s (a.py);e [eval];[gc];k_[k] 1\n");
  assert.match(await viewer.text("#caption"), /100\.0% of stacks lack a caller/);
  for (const [name, kind] of Object.entries(kinds)) {
    const colour = `rgb(${(await viewer.colour(name)).slice(0, 3).join(", ")})`;

    assert.equal(await viewer.page.locator(`#legend button:has-text("${kind}") .swatch`)
      .evaluate((swatch) => swatch.style.backgroundColor), colour);
    colours.add(colour);
  }
  assert.equal(colours.size, 10);
  await viewer.click("#legend >> text=kernel");
  assert(await isFaded(viewer, "n") && !await isFaded(viewer, "k"));
};

exports.click_zooms_in_and_out = async (viewer) => {
  await open(viewer, SHOP);
  await viewer.clickFrame("render (views.py)");
  await assertShare(viewer, "copy", 0.6);
  assert(!(await viewer.names()).includes("parse"));
  await viewer.clickFrame("serve");
  await assertShare(viewer, "parse", 400 / 650);
  await viewer.click("#chips >> text=Zoom: serve");
  await assertShare(viewer, "serve", 0.65);
};

exports.keys_zoom_in_and_out = async (viewer) => {
  await open(viewer, SHOP);
  await viewer.press("ArrowUp", "ArrowUp", "ArrowUp", "ArrowRight");
  assert.match(await viewer.text("#tooltip"), /^flush/);
  await viewer.press("Enter");
  await assertShare(viewer, "vfs_write", 1);
  await viewer.press("Backspace");
  await assertShare(viewer, "vfs_write", 250 / 900);
  await viewer.press("Escape");
  await assertShare(viewer, "vfs_write", 0.25);
};

exports.search_takes_text_or_a_regex_and_counts_a_stack_once = async (viewer) => {
  await open(viewer, SHOP);
  await viewer.press("/", ..."pars");
  assert.equal(await viewer.text("#matched"), "40.0% matched");
  assert(await isFaded(viewer, "serve") && !await isFaded(viewer, "parse"));
  assert.deepEqual(await tableNames(viewer), ["parse"]);
  for (const [query, matched] of Object.entries({
    "^(parse|copy)$": "55.0% matched", "operator[": "10.0% matched", "r (views": "25.0% matched",
    "_[k]": "25.0% matched", "Parse": "No match", "all": "No match",
  })) {
    await viewer.search(query);
    assert.equal(await viewer.text("#matched"), matched, query);
  }
  await viewer.press("Escape");
  assert(!await isFaded(viewer, "serve"));
};

exports.inverted_graph_merges_the_leaves = async (viewer) => {
  await open(viewer, SHOP);
  await viewer.click("#invert");
  await assertShare(viewer, "copy", 0.45);
  await assertShare(viewer, "render (views.py)", 0.15);
  assert((await viewer.frame("copy")).y > (await viewer.frame("all")).y);
  const frames = await viewer.frames();

  await open(viewer, SHOP, "--invert");
  assert.deepEqual(await viewer.frames(), frames);
};

exports.table_counts_recursion_once_and_sorts = async (viewer) => {
  await open(viewer, SHOP);
  assert.deepEqual((await viewer.rows()).slice(0, 3),
    [["45.0%", "45.0%", "copy"], ["25.0%", "25.0%", "vfs_write"], ["10.0%", "40.0%", "parse"]]);
  await viewer.click("th >> text=Total");
  assert.deepEqual((await tableNames(viewer)).slice(2, 4), ["serve", "copy"]);
  await viewer.click("th >> text=Function");
  await viewer.click("th >> text=Function");
  assert.deepEqual((await tableNames(viewer)).slice(0, 2), ["write", "vfs_write"]);

  await open(viewer, SHOP, "--limit", "2");
  assert.deepEqual(await tableNames(viewer), ["copy", "vfs_write"]);
  await viewer.click("#more");
  assert.equal((await viewer.rows()).length, 13);
};

exports.table_highlights_and_focuses = async (viewer) => {
  await open(viewer, SHOP);
  await viewer.click("tbody >> text=copy");
  assert.equal(await viewer.text("#matched"), "45.0% matched");
  assert(await isFaded(viewer, "parse") && !await isFaded(viewer, "copy"));
  await viewer.click("tr:has-text('copy') >> text=Focus");
  assert.deepEqual(await viewer.names(), ["copy"]);
  assert.equal(await viewer.text("#total"), "450 samples, 45.0% of all");
  await viewer.press("i");
  await assertShare(viewer, "render (views.py)", 1 / 3);
};

exports.function_is_told_from_a_process_of_its_name = async (viewer) => {
  await open(viewer, "sort;main;sort 1\nsort;main 3\n");
  await viewer.page.hover("tr:has-text('sort')");
  await viewer.click("tr:has-text('sort') >> text=Focus");
  assert.equal(await viewer.text("#total"), "1 sample, 25.0% of all");
};

exports.large_weights_are_exact = async (viewer) => {
  await open(viewer, "p;a 9007199254740000\np;b 991\n");
  assert.equal(await viewer.text("#total"), "9,007,199,254,740,991 samples");
};

exports.hostile_names_stay_text = async (viewer) => {
  await viewer.open(output("html", "report", hostile()));
  assert.deepEqual(new Set(await tableNames(viewer)), new Set(HOSTILE.map(({ shown }) => shown)));
  for (const [i, { shown }] of HOSTILE.entries()) {
    await viewer.page.selectOption("#process", { index: i + 1 });
    await viewer.settle();
    assert.deepEqual(await viewer.names(), ["all", shown, shown]);
    assert((await viewer.hover(shown)).startsWith(shown));
  }
  assert((await viewer.page.title()).startsWith(HOSTILE[0].shown));
  assert.equal(await viewer.page.locator("script, img").count(), 2);
};
exports.hostile_names_stay_text.firefox = true;

exports.policy_forbids_the_network = async (viewer) => {
  await open(viewer, SHOP);
  const refused = await viewer.page.evaluate(() => new Promise((resolve) => {
    document.addEventListener("securitypolicyviolation", (event) =>
      resolve(event.effectiveDirective));
    // Without the policy this would succeed, and reach nothing.
    fetch("data:,").then(() => resolve("nothing"), () => {});
  }));

  assert.equal(refused, "connect-src");
  await viewer.settle();
  assert.match(viewer.problems.splice(0).join(), /default-src 'none'/);
};

exports.empty_profile_says_so = async (viewer) => {
  await open(viewer, SHOP, "--focus", "absent");
  await viewer.press("ArrowUp", "Enter", "i");
  assert(await viewer.isVisible("text=No samples"));
  assert.equal(await viewer.total(), 0);
};

exports.cut_off_page_says_so = async (viewer) => {
  writeFileSync("cut.html", readFileSync(output("html", "report", folded(SHOP))).subarray(0, -200));
  await viewer.open("cut.html");
  assert.match(await viewer.text("#caption"), /cannot be shown.*cut off/);
  viewer.problems.length = 0;
};

exports.deep_stack_scrolls = async (viewer) => {
  await open(viewer, `p;${Array.from({ length: 2000 }, (_, i) => `f${i}`).join(";")} 1\np;g 1\n`);
  await viewer.hover("f0");
  await viewer.page.mouse.wheel(0, -50000);
  await viewer.page.waitForFunction(() =>
    document.querySelector("#flame canvas").painted.some(({ text }) => text === "f1999"));
  await viewer.clickFrame("f1998");
  await assertShare(viewer, "f1999", 1);
  await viewer.press("i");
  assert.deepEqual((await viewer.names()).slice(0, 3), ["all", "f1999", "g"]);
};

exports.narrow_frames_are_counted_and_can_be_reached = async (viewer) => {
  await open(viewer, Array.from({ length: 5000 }, (_, i) => `p;f${i} 1\n`).join(""));
  await viewer.clickFrame("5,000 narrow frames");
  assert.match((await viewer.names()).join(), /^all,p,f\d+$/);
  await viewer.press("Escape");
  await viewer.page.mouse.move(0, 0);
  await viewer.press("ArrowUp", "ArrowUp", "ArrowRight", "Enter");
  assert.deepEqual(await viewer.names(), ["all", "p", "f1"]);
};

exports.theme_follows_the_system_and_the_switch = async (viewer) => {
  const isDark = () => viewer.page.evaluate(() =>
    getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);

  await open(viewer, SHOP);
  assert(await isDark());
  await viewer.click("#theme");
  assert(!await isDark());
};
exports.theme_follows_the_system_and_the_switch.window = { colorScheme: "dark" };

exports.narrow_and_dense_window_is_sharp_and_fits = async (viewer) => {
  await open(viewer, SHOP);
  const [pixels, width, overflow] = await viewer.page.evaluate(() => {
    const canvas = document.querySelector("#flame canvas"), root = document.documentElement;

    return [canvas.width, canvas.clientWidth, root.scrollWidth - root.clientWidth];
  });

  assert.deepEqual([pixels, overflow], [2 * width, 0]);
  await viewer.clickFrame("flush");
  await viewer.page.setViewportSize({ width: 1000, height: 600 });
  await viewer.settle();
  await viewer.settle();
  assert((await viewer.frame("write")).width > 600);
  assert.match(await viewer.hover("all"), /^all/);
};
exports.narrow_and_dense_window_is_sharp_and_fits.window =
  { viewport: { width: 360, height: 800 }, deviceScaleFactor: 2 };
