// SPDX-License-Identifier: BSD-2-Clause
// Usage: node first_rows.js RECORDING...
//
// For tests/selftests/causes.sh: writes the functions in the first five rows of each page's table
// to RECORDING.rows, and fails unless the table has the rows of the terminal's.
"use strict";

const assert = require("node:assert/strict");
const { writeFileSync } = require("node:fs");
const { assertRowsOfTop, output } = require("./profiles.js");
const { Viewer, launchChromium } = require("./viewer.js");

async function main(recordings) {
  const browser = await launchChromium(), viewer = await Viewer.create(browser);

  for (const recording of recordings) {
    await viewer.open(output("html", "report", recording));
    await assertRowsOfTop(viewer, "report", recording);
    writeFileSync(`${recording}.rows`,
      (await viewer.rows()).slice(0, 5).map(([, , name]) => `${name}\n`).join(""));
  }
  assert.deepEqual(viewer.problems, []);
  await browser.close();
}

main(process.argv.slice(2));
