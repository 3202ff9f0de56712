// SPDX-License-Identifier: BSD-2-Clause
// The profiles that the cases look at, and folded text as their reference.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { existsSync, writeFileSync } = require("node:fs");

/** 1000 samples. parse calls itself, and copy has two callers. */
const SHOP = `shop;main;serve;parse;parse;copy 300
shop;main;serve;parse 100
shop;main;serve;render (views.py);copy 150
shop;main;serve;render (views.py);operator[] 100
shop;main;flush;write;vfs_write_[k] 250
cron;[truncated];sweep 100
`;

/** Odd names, as bytes and as they must be shown. */
const HOSTILE = [
  ["</script><script>alert(1)</script>"],
  ["<!--"],
  ["<img src=x onerror=alert(2)>"],
  ["\"quoted\" 'twice' \\ &amp ]]>"],
  ["line\u2028separator"],
  ["__proto__"],
  ["\x1b[31mred", "?[31mred"],
  [Buffer.from([0x62, 0xff, 0xc0, 0x64]), "b??d"],
  ["漢字 🔥"],
].map(([bytes, shown = bytes]) => ({ bytes: Buffer.from(bytes), shown }));

let files = 0;

function bpfprof(...args) {
  return execFileSync(process.env.BPFPROF, args, { stdio: "pipe", maxBuffer: 1 << 28 }).toString();
}

/** Gives the path of a new file with that ending, which bpfprof wrote. */
function output(ending, ...args) {
  const path = `${++files}.${ending}`;

  bpfprof(args[0], "-o", path, ...args.slice(1));
  return path;
}

function folded(text) {
  const path = `${++files}.folded`;

  writeFileSync(path, text);
  return path;
}

/** Each name is a process, with one frame of the same name. */
function hostile() {
  return folded(Buffer.concat(HOSTILE.flatMap(({ bytes }) =>
    [bytes, Buffer.from(";"), bytes, Buffer.from(" 10\n")])));
}

/** One program with inlined frames, and then one with two processes and three threads. */
function recording() {
  if (!existsSync("run.bpfprof"))
    bpfprof("-o", "run.bpfprof", "-o", "run.html", "--", "sh", "-c",
      '"$PROGRAMS/inlined" 200 && "$PROGRAMS/crew" 120');
  return "run.bpfprof";
}

/** The weight of the recording's folded lines that match, under those options of report. */
function weigh(pattern, ...options) {
  return bpfprof("report", recording(), ...options).split("\n")
    .filter((line) => line && pattern.test(line))
    .reduce((sum, line) => sum + Number(line.split(" ").pop()), 0);
}

/** A web worker with a slow query and eight idle threads, as it is in tests/selftests/causes.sh. */
function worker() {
  if (!existsSync("worker.bpfprof"))
    execFileSync("sh", ["-c", `/usr/bin/python3 "$0" >worker.out 2>&1 & trap "kill $!" EXIT
      until grep -qs ready worker.out; do kill -0 $! && sleep 0.05 || exit; done
      "$BPFPROF" -q --mode wall -o worker.bpfprof -d 500ms -p $! --no-children`,
    `${__dirname}/../programs/python/web_worker.py`]);
  return "worker.bpfprof";
}

/** Asserts that the page's table starts with the rows of the terminal's, for that command line. */
async function assertRowsOfTop(viewer, ...args) {
  const lines = bpfprof(...args, "-f", "top", "--limit", "100").split("\n");
  const at = lines.findIndex((line) => line.endsWith("FUNCTION"));
  const end = lines.findIndex((line, i) => i > at && /^$|^Not shown/.test(line));
  const rows = (await viewer.rows()).slice(0, args[0] === "diff" ? end - at - 1 : 100);

  assert(at >= 0, lines.join("\n"));
  assert.deepEqual(rows.map((row) => row[2]), lines.slice(at + 1, end).map((line) =>
    line.slice(lines[at].indexOf("FUNCTION")).replace(/_\[[kij]\]/g, "")));
  if (args[0] === "diff")
    return;
  rows.forEach((row, i) => {
    const shares = lines[at + 1 + i].match(/[\d.]+(?=%)/g);

    for (const column of [0, 1])
      assertNear(parseFloat(row[column].replace("<", "")), +shares[column], 0.11);
  });
}

function assertNear(actual, expected, tolerance) {
  assert(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected} ± ${tolerance}`);
}

module.exports = {
  HOSTILE, SHOP, assertNear, assertRowsOfTop, bpfprof, folded, hostile, output, recording, weigh,
  worker,
};
