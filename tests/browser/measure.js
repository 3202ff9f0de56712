// SPDX-License-Identifier: BSD-2-Clause
// Usage: node measure.js PAGE SAMPLES
//
// For tests/bench/page.sh: prints a line for each action, with the milliseconds of CPU time that
// the page's own thread took for it in each round, layout and painting included.
"use strict";

const assert = require("node:assert/strict");
const { Viewer, launchChromium } = require("./viewer.js");

const ROUNDS = 7;

async function main(path, samples) {
  const browser = await launchChromium(), times = new Map();

  for (let round = 0; round < ROUNDS; round++) {
    const viewer = await Viewer.create(browser, { viewport: { width: 1920, height: 1080 } });
    const { mouse } = viewer.page;
    const session = await viewer.page.context().newCDPSession(viewer.page);
    const now = async () => (await session.send("Performance.getMetrics")).metrics
      .find(({ name }) => name === "ThreadTime").value * 1000;
    const measure = async (name, action) => {
      const start = await now();

      await action();
      await viewer.settle();
      times.set(name, [...times.get(name) ?? [], await now() - start]);
    };

    await session.send("Performance.enable");
    await measure("Load", () => viewer.open(path));
    assert.equal(await viewer.total(), samples);

    const frame = await viewer.frame("process_0");

    await measure("Hover", () => mouse.move(frame.x + 5, frame.y + 5));
    await measure("Zoom", () => mouse.click(frame.x + 5, frame.y + 5));
    assert((await viewer.frame("process_0")).share > 0.99);
    await viewer.press("Escape", "/");
    await measure("Search", () => viewer.page.keyboard.insertText("function_1"));
    assert.match(await viewer.text("#matched"), /% matched/);
    await viewer.press("Escape");

    const tracks = await viewer.page.locator("#tracks").boundingBox();

    await mouse.move(tracks.x + 100, tracks.y + 30);
    await mouse.down();
    await measure("Move a range's end", () => mouse.move(tracks.x + 1200, tracks.y + 30));
    await mouse.up();
    assert(await viewer.total() < samples);
    await viewer.press("Escape");
    await measure("Invert", () => viewer.page.keyboard.press("i"));
    await viewer.press("i");
    await measure("Choose a thread", () => viewer.choose("#thread", "thread_3"));
    assert(await viewer.total() < samples);
    assert.deepEqual(viewer.problems, []);
    await viewer.page.close();
  }
  for (const [name, values] of times)
    console.log(`${name}:${values.join(" ")}`);
  await browser.close();
}

main(process.argv[2], Number(process.argv[3]));
