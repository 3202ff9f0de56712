// SPDX-License-Identifier: BSD-2-Clause
// The SVG, as Chromium's XML parser reads it and its layout places it.
"use strict";

const assert = require("node:assert/strict");
const { statSync } = require("node:fs");
const { HOSTILE, SHOP, assertNear, folded, hostile, output, recording, weigh } =
  require("./profiles.js");

async function boxesOf(viewer, ...args) {
  await viewer.open(output("svg", "report", ...args));
  assert.equal(await viewer.page.locator("parsererror, script").count(), 0);
  return viewer.page.locator("g").evaluateAll((groups) => groups.map((group) => {
    const [title, rect, text] = group.children, { x, y, width } = rect.getBBox();
    const [, name, weight] = title.textContent.match(/^(.*) \(([\d,]+) \S+, [\d.]+%\)$/s);
    const inked = text?.getBBox();

    return {
      name, weight: Number(weight.replaceAll(",", "")), y, width, fill: rect.getAttribute("fill"),
      text: text?.textContent, spills: inked?.x + inked?.width > x + width,
    };
  }));
}

exports.svg_has_the_totals_of_folded_text = async (viewer) => {
  const boxes = await boxesOf(viewer, recording());

  for (const [name, pattern] of [["all", /./], ["crew", /^crew;/], ["shell_[i]", /;shell_/]]) {
    const box = boxes.find((other) => other.name === name);

    assert.equal(box.weight, weigh(pattern));
    assertNear(box.width / boxes[0].width, box.weight / boxes[0].weight, 0.002);
  }
  assert.deepEqual(boxes.filter((box) => box.spills), []);
};

exports.svg_inverts_and_has_the_colours_of_the_page = async (viewer) => {
  const boxes = await boxesOf(viewer, folded(SHOP), "--invert");
  const find = (text) => boxes.find((box) => box.text === text);

  assert.equal(find("copy").weight, 450);
  assert(find("copy").y > find("all").y);
  assert.deepEqual((await viewer.page.locator("svg > text").allTextContents()).slice(2),
    ["native", "interpreted", "kernel", "truncated", "process, thread"]);

  await viewer.open(output("html", "report", folded(SHOP)));
  for (const name of ["shop", "main", "render (views.py)", "vfs_write", "[truncated]"])
    assert.equal(`#${Buffer.from(await viewer.colour(name)).toString("hex")}`,
      `${find(name).fill}ff`);
};

exports.svg_keeps_hostile_names_as_text = async (viewer) => {
  const boxes = await boxesOf(viewer, hostile(), folded("p;not\uffffxml\ufffe 10\n"));

  assert.deepEqual(new Set(boxes.map((box) => box.name)),
    new Set(["all", "p", "not?xml?", ...HOSTILE.map(({ shown }) => shown)]));
};

exports.svg_of_nothing_is_well_formed = async (viewer) => {
  assert.deepEqual(await boxesOf(viewer, folded(SHOP), "--focus", "absent"), []);
};

exports.svg_leaves_out_narrow_frames_and_is_bounded = async (viewer) => {
  const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("");
  const crumbs = await boxesOf(viewer, folded(lines(5000, (i) => `p;f${i} 1\n`)));
  const towers = folded(lines(1000, (i) => `p;f${i}${";g".repeat(200)} 1\n`));

  assert.deepEqual(crumbs.map((box) => [box.name, box.weight]), [["all", 5000], ["p", 5000]]);
  assert(statSync(output("svg", "report", towers)).size < 3e6);
};

exports.svg_opens_on_its_body = async (viewer) => {
  const rootIsInView = () => viewer.page.waitForFunction(() =>
    document.querySelector("g").getBoundingClientRect().bottom <= innerHeight);
  const tower = (weight) => folded(`p;body 1000\np${";g".repeat(200)} ${weight}\n`);

  // Spikes that have no room for names are flattened, and none of their frames is left out.
  assert.equal((await boxesOf(viewer, tower(5))).length, 203);
  assert(await viewer.page.evaluate(() => document.documentElement.height.baseVal.value) < 300);
  await boxesOf(viewer, tower(100));
  await rootIsInView();
};
exports.svg_opens_on_its_body.firefox = true;
