// SPDX-License-Identifier: BSD-2-Clause
// Finding one's way: the search, the URL, deep stacks, the keyboard and a phone's screen.
"use strict";

const assert = require("node:assert/strict");
const { SHOP, assertNear, folded, output, recording } = require("./profiles.js");

const WAITS = `app;work;[gc] 10
app;work;[runnable] 30
app;flush;operator() 60
app;flush;operator[] 100
app;pool;[sleeping] 800
`;

function open(viewer, text, fragment) {
  return viewer.open(output("html", "report", folded(text)), fragment);
}

function chain(name, length) {
  return Array.from({ length }, (_, i) => `${name}${i}`).join(";");
}

function focused(viewer) {
  return viewer.page.evaluate(() => document.activeElement.id || document.activeElement.innerText);
}

async function tabTo(viewer, selector) {
  for (let presses = 0; presses < 40; presses++) {
    if (await viewer.page.evaluate((it) => document.activeElement.matches(it), selector))
      return;
    await viewer.page.keyboard.press("Tab");
  }
  assert.fail(`Tab does not reach ${selector}`);
}

async function assertCursorOn(viewer, name) {
  const cursor = await viewer.page.locator("#cursor").boundingBox();
  const under = (await viewer.frames())
    .find(({ x, y }) => Math.abs(x - cursor.x) < 2 && Math.abs(y - cursor.y) < 2);

  assert.equal(under?.text, name);
}

/** How many pixels of a canvas have the colour of a match. */
function matchPixels(viewer, selector) {
  return viewer.page.evaluate((it) => {
    const canvas = document.querySelector(it), { width, height } = canvas;
    const context = new OffscreenCanvas(width, height).getContext("2d");

    context.drawImage(canvas, 0, 0);
    return context.getImageData(0, 0, width, height).data.filter((red, i, data) =>
      i % 4 === 0 && data[i + 3] === 255 && Math.min(red, data[i + 2]) > data[i + 1] + 100).length;
  }, selector);
}

exports.search_takes_text_as_text = async (viewer) => {
  await open(viewer, WAITS);
  for (const [query, matched] of Object.entries({
    "[gc]": "1.0% matched", "[runnable]": "3.0% matched", "operator()": "6.0% matched",
    "[io]": "No match", "flush()": "No match", "^(work|flush)$": "20.0% matched",
  })) {
    await viewer.search(query);
    assert.equal(await viewer.text("#matched"), matched, query);
  }
};
exports.search_takes_text_as_text.firefox = true;

exports.enter_goes_through_the_matches = async (viewer) => {
  await open(viewer, `p;wide;hit_a 50000\np;${chain("f", 90)};hit_b 20000\np;rest 30000
p;wide;thin;hit_c 1\n`);
  await viewer.search("hit_c");
  assert(await matchPixels(viewer, "#flame canvas") > 0);
  await viewer.search("hit");
  for (const [key, position, name] of [
    ["Enter", 1, "hit_a"], ["Enter", 2, "hit_b"], ["Enter", 3, "hit_c"], ["Enter", 1, "hit_a"],
    ["Shift+Enter", 3, "hit_c"],
  ]) {
    await viewer.press(key);
    assert.equal(await viewer.text("#position"), `${position} of 3`);
    await assertCursorOn(viewer, name);
    assert.equal(await focused(viewer), "search");
  }
  await viewer.click("#invert");
  await viewer.click("#previous");
  await assertCursorOn(viewer, "hit_c");
  await viewer.press("N");
  await assertCursorOn(viewer, "hit_b");
};
exports.enter_goes_through_the_matches.firefox = true;

exports.back_and_reload_keep_the_view = async (viewer) => {
  await open(viewer, SHOP);
  await viewer.clickFrame("render (views.py)");
  await viewer.press("/", ..."copy");
  await viewer.choose("#process", "shop");
  await viewer.click("#theme");
  const chips = await viewer.text("#chips"), frames = await viewer.frames();

  assert.match(chips, /Zoom: render.*Search: copy.*Process: shop/s);
  await viewer.reload();
  assert.deepEqual([await viewer.text("#chips"), await viewer.frames()], [chips, frames]);
  assert.equal(await viewer.text("#theme"), "Light");
  // The four letters are one entry.
  await viewer.go(-3);
  assert.equal(await viewer.text("#chips"), "Zoom: render (views.py)");
  await viewer.go(-1);
  assert.equal(await viewer.text("#chips"), "");
  await viewer.go(2);
  assert.equal(await viewer.page.locator("#search").inputValue(), "copy");
};
exports.back_and_reload_keep_the_view.firefox = true;

exports.url_holds_names_and_times = async (viewer) => {
  const fragment = () => viewer.page.evaluate(() => location.hash);

  await open(viewer, SHOP);
  await viewer.clickFrame("parse");
  await open(viewer, `other;a;b;c 5000\n${SHOP}`, await fragment());
  assert.equal(await viewer.text("#chips"), "Zoom: parse");

  await viewer.open(output("html", "report", recording()));
  await viewer.choose("#frames", "Frames: all");
  await viewer.click("#lines");
  await viewer.click("#by-thread");
  await viewer.choose("#process", "crew");
  await viewer.choose("#thread", "crew");
  await viewer.drag(0.3, 0.9);
  await viewer.press("z", "i");
  await viewer.click("tbody tr:first-child .name");
  const shown = [await viewer.text("#status"), await viewer.frames()];

  assert.match(shown[0], /Highlight: .* s to .*Timeline zoomed.*Thread: .*Process: /s);
  await viewer.open(output("html", "report", recording()), await fragment());
  assert.deepEqual([await viewer.text("#status"), await viewer.frames()], shown);
  assert.equal(await viewer.page.locator("#frames").inputValue(), "all");
};

exports.stale_or_hostile_url_does_no_harm = async (viewer) => {
  await viewer.open(output("html", "report", recording()), "#process=x&thread=y&time=9-NaN&" +
    "window=1e99-1&hide=__proto__&frames=x&value=x&widths=constructor&kind=x&focus=all;process&" +
    "row=%&zoom=x&invert=2&__proto__=1");
  assert.equal(await viewer.text("#chips"), "");
  assert(await viewer.total() > 0);

  await open(viewer, SHOP, `#search=${encodeURIComponent("<img src=x onerror=alert(1)>")}`);
  assert.equal(await viewer.text("#chips"), "Search: <img src=x onerror=alert(1)>");
  await open(viewer, `p;${"a".repeat(60)} 1\n`, "#search=(a*)*b");
  assert.match(await viewer.text("#found"), /No match\s+as text/);
  await open(viewer, SHOP, "#search=^(co|py)%2B$");
  await viewer.press("/", "Enter");
  assert.equal(await viewer.text("#matched"), "45.0% matched");
};

exports.callees_fill_the_view_after_a_deep_zoom = async (viewer) => {
  await open(viewer, `p;${chain("f", 120)} 1\np;g 1\n`);
  await viewer.clickFrame("f20");
  assert.deepEqual((await viewer.names()).slice(0, 3), ["f18", "f19", "f20"]);
  assert((await viewer.names()).includes("f45"));
};
exports.callees_fill_the_view_after_a_deep_zoom.firefox = true;

exports.graph_keeps_a_focus_mark = async (viewer) => {
  await open(viewer, SHOP);
  await tabTo(viewer, "#flame");
  await assertCursorOn(viewer, "all");
  await viewer.press("ArrowUp", "ArrowUp", "ArrowUp", "Enter");
  await assertCursorOn(viewer, "serve");
  assert.match(await viewer.text("#tooltip"), /^serve/);
  await viewer.press("ArrowUp");
  await assertCursorOn(viewer, "parse");
  // The chip goes away when it is pressed.
  await viewer.press("Shift+Tab", "Enter");
  assertNear((await viewer.frame("serve")).share, 0.65, 0.01);
  assert.equal(await focused(viewer), "flame");
};
exports.graph_keeps_a_focus_mark.firefox = true;

exports.controls_work_without_a_mouse = async (viewer) => {
  await open(viewer, WAITS);
  await tabTo(viewer, "#states button");
  assert.match(await viewer.text("#tooltip"), /show no other/);
  await viewer.press("Shift+Enter");
  assert.match(await viewer.text("#chips"), /^Hidden: sleeping, runnable/);
  await tabTo(viewer, "#legend button");
  await viewer.press("Enter");
  assert.match(await viewer.text("#chips"), /^Highlight: native/);

  await viewer.open(output("html", "report", recording()));
  await tabTo(viewer, "#process");
  await viewer.press("ArrowDown");
  assert.match(await viewer.text("#chips"), /^Process: /);
  await viewer.press("Escape");
  await tabTo(viewer, "#track-names button");
  const thread = await focused(viewer);

  await viewer.press("Enter");
  assert.equal(await viewer.text("#chips"), `Thread: ${thread}`);
  assert.equal(await focused(viewer), thread);
  await tabTo(viewer, "#tracks");
  await viewer.press("ArrowRight", "ArrowDown");
  assert.match(await viewer.text("#tooltip"), /^Samples[^]*Total/);
  assert.match(await viewer.text("#chips"), / s to /);
};
exports.controls_work_without_a_mouse.firefox = true;

exports.phone_has_a_tall_graph_and_folds_the_timeline = async (viewer) => {
  const overflow = () => viewer.page.evaluate(() =>
    document.documentElement.scrollWidth - document.documentElement.clientWidth);

  await viewer.open(output("html", "report", recording()));
  assert(!await viewer.isVisible("#timeline"));
  assert((await viewer.page.locator("#flame").boundingBox()).y < 300);
  await viewer.click("#show-timeline");
  await viewer.choose("#process", "crew");
  await viewer.drag(0.1, 0.99);
  await viewer.search("a query that is much too long for the width of a phone's screen");
  assert.equal(await overflow(), 0);
  assert((await viewer.page.locator("#flame").boundingBox()).height > 400);
  for (const chip of await viewer.page.locator("#chips button").all())
    assert((await chip.boundingBox()).width > 80);

  await open(viewer, Array.from({ length: 13 }, (_, i) => `p;wombat${i} ${10 + i}\n`).join(""));
  assert.deepEqual((await viewer.names()).filter((name) => /^.{0,2}…$/.test(name)), []);
};
Object.assign(exports.phone_has_a_tall_graph_and_folds_the_timeline,
  { firefox: true, window: { viewport: { width: 390, height: 844 } } });

exports.matches_stand_out_in_a_wall_profile = async (viewer) => {
  await viewer.open(output("html", "record", "--mode", "wall", "--", "sleep", "0.2"));
  for (let themes = 0; themes < 2; themes++) {
    assert.equal(await matchPixels(viewer, "#tracks canvas"), 0);
    await viewer.search("nanosleep");
    assert(await matchPixels(viewer, "#tracks canvas") > 5000);
    assert(await matchPixels(viewer, "#flame canvas") > 5000);
    await viewer.press("Escape");
    await viewer.click("#theme");
  }
};

exports.pattern_in_a_link_runs_only_if_it_is_quick = async (viewer) => {
  const page = output("html", "report",
    folded(Array.from({ length: 50 }, (_, i) => `p;f${i}_${"a".repeat(900)} 1\n`).join("")));
  const follow = (query) => viewer.open(page, `#search=${encodeURIComponent(query)}`);

  for (const query of [".*.*(a|a|a)b", `.*${"\\B".repeat(2000)}b`, "(.*)\\1b"]) {
    await follow(query);
    assert.match(await viewer.text("#found"), /No match\s+as text/);
  }
  await follow("^f(1|2)_.*a");
  assert.equal(await viewer.text("#matched"), "4.0% matched");
  await open(viewer, SHOP, `#search=${"a".repeat(100000)}`);
  assert.equal(await viewer.text("#matched"), "No match");
};

exports.typed_pattern_runs_again_after_back_and_reload = async (viewer) => {
  await open(viewer, SHOP);
  await viewer.search("^(co|py)+$");
  await viewer.click("#invert");
  await viewer.go(-1);
  assert.equal(await viewer.text("#matched"), "45.0% matched");
  await viewer.reload();
  assert.equal(await viewer.text("#matched"), "45.0% matched");
};
exports.typed_pattern_runs_again_after_back_and_reload.firefox = true;
