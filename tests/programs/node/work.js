// SPDX-License-Identifier: BSD-2-Clause
// What the other scripts share. Their arguments are a job, and its CPU time in milliseconds.
"use strict";

const { writeSync } = require("node:fs");

function stir(rounds) {
  let hash = 1;
  for (let i = 0; i < rounds; i++) hash = (hash * 31 + i) % 65521;
  return hash;
}

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

// Returns a function that is true until @ms of CPU time have passed. It seldom asks the kernel.
function timer(ms) {
  const end = cpuMs() + ms;
  let next = 0;

  return () => {
    const now = Date.now();
    if (now < next) return true;
    next = now + 5;
    return cpuMs() < end;
  };
}

function ready() {
  writeSync(1, "ready\n");
}

function run(jobs) {
  jobs[process.argv[2]](timer(Number(process.argv[3])));
}

module.exports = { ready, run, stir, timer };
