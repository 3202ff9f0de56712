// SPDX-License-Identifier: BSD-2-Clause
// Runs the cases of each *_test.js in Chromium, then those whose `firefox` is true in Firefox, and
// prints KTAP. A case also fails if its page logs anything, or asks for anything but its file.
// Files go to the current folder.
"use strict";

const assert = require("node:assert/strict");
const { readFileSync, readdirSync } = require("node:fs");
const { Viewer, launchChromium, launchFirefox } = require("./viewer.js");

function chosenCases() {
  const { CASES, OMIT } = process.env;

  return readdirSync(__dirname).filter((file) => file.endsWith("_test.js"))
    .flatMap((file) => Object.entries(require(`./${file}`)))
    .filter(([name]) => name.match(CASES ?? "") && !(OMIT && name.match(OMIT)));
}

/** A case's `runtime` is the one of user/runtime/list whose frames it needs. */
function lacksRuntime({ runtime }) {
  return runtime && !readFileSync(`${process.env.PROGRAMS}/manifest`, "utf8").split("\n")
    .includes(`runtime:${runtime}`);
}

let count = 0;

async function runCases(launch, cases, suffix) {
  if (!cases.length)
    return;
  const browser = await launch(), shared = await Viewer.create(browser);

  for (const [name, run] of cases) {
    const result = `ok ${++count} ${name.replaceAll("_", " ")}${suffix}`;

    if (lacksRuntime(run)) {
      console.log(`${result} # SKIP the runtime ${run.runtime} is not built`);
      continue;
    }
    // Opening a window takes longer than most cases.
    const viewer = run.window ? await Viewer.create(browser, run.window) : shared;

    try {
      await run(viewer);
      assert.deepEqual(viewer.problems, []);
      console.log(result);
    } catch (error) {
      console.log([error.stack, ...viewer.problems].join("\n").replace(/^/gm, "# "));
      console.log(`not ${result}`);
      process.exitCode = 1;
    }
    viewer.problems.length = 0;
    if (viewer !== shared)
      await viewer.page.close();
  }
  await browser.close();
}

async function main() {
  const cases = chosenCases();

  await runCases(launchChromium, cases, "");
  if (process.env.FIREFOX)
    await runCases(launchFirefox, cases.filter(([, run]) => run.firefox), " in Firefox");
  else
    console.log(`ok ${++count} Firefox # SKIP it is not installed`);
  console.log(`1..${count}`);
}

main();
