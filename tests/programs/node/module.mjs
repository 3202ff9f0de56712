// SPDX-License-Identifier: BSD-2-Clause
// An ES module, whose name is a URL.
import work from "./work.js";

async function later(goOn) {
  await null;
  while (goOn()) work.stir(20000);
}

await later(work.timer(Number(process.argv[2])));
