// SPDX-License-Identifier: BSD-2-Clause
// node shapes.js all MS: reaches spot() by calls of many shapes, and prints each one's stack.
"use strict";

const { basename } = require("node:path");
const { run, stir } = require("./work.js");

let isPrinting = true;

function print() {
  Error.stackTraceLimit = Infinity;
  Error.prepareStackTrace = (_error, sites) => sites.slice(2).reverse()
    .filter((site) => !site.isAsync() && basename(site.getFileName() ?? "") === "shapes.js")
    .map((at) => `${at.getFunctionName() ?? "<anonymous>"} (shapes.js:${at.getLineNumber()})`);
  console.error(`stack ${new Error().stack.join(";")}`);
}

function spot() {
  if (isPrinting) print();
  return stir(3000);
}

function plain() {
  return spot() + 1;
}

function twice() {
  plain();
  return plain();
}

function* generator() {
  yield spot();
}

function thrower() {
  try {
    throw null;
  } catch {
    return spot();
  }
}

function spread(...values) {
  return spot(...values);
}

function Made() {
  this.value = spot();
}

const bound = plain.bind(null);
const trapped = new Proxy({}, { get: function trap() { return spot(); } });
const printable = { toString() { return String(spot()); } };

function each() {
  [1, 2].forEach(function visitor() { spot(); });
}

function shapes() {
  each();
  twice();
  generator().next();
  thrower();
  spread(1, 2, 3);
  new Made();
  bound();
  plain.apply(null, [trapped.key]);
  [1].map(function mapper() { return spot(); });
  "a".replace(/a/, function replacer() { return spot(); });
  JSON.stringify({ toJSON() { return spot(); } });
  return `${printable}`;
}

function all(goOn) {
  for (; goOn(); isPrinting = false) shapes();
}

run({ all });
