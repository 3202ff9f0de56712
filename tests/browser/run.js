// SPDX-License-Identifier: BSD-2-Clause
// Runs the cases of each *_test.js in one browser, and prints KTAP. A case also fails if its page
// logs anything, or asks for anything but its file. Files go to the current folder.
"use strict";

const assert = require("node:assert/strict");
const { readFileSync, readdirSync } = require("node:fs");
const { Viewer, launch } = require("./viewer.js");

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

async function main() {
  const browser = await launch(), cases = chosenCases();
  const shared = await Viewer.create(browser);

  for (const [i, [name, run]] of cases.entries()) {
    // Opening a window takes longer than most cases.
    const viewer = run.window ? await Viewer.create(browser, run.window) : shared;
    const result = `ok ${i + 1} ${name.replaceAll("_", " ")}`;

    if (lacksRuntime(run)) {
      console.log(`${result} # SKIP the runtime ${run.runtime} is not built`);
      continue;
    }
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
  }
  console.log(`1..${cases.length}`);
  await browser.close();
}

main();
