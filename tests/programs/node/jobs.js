// SPDX-License-Identifier: BSD-2-Clause
// node jobs.js JOB MS. LIBJOBS is the path of the add-on.
"use strict";

const { readSync } = require("node:fs");
const { deflateSync } = require("node:zlib");
const { Worker, isMainThread, workerData } = require("node:worker_threads");
const { Cart, Shelf, Till } = require("./shop/cart.js");
const { ready, run, stir, timer } = require("./work.js");

function heavy(rounds) {
  let hash = 1;
  for (let i = 0; i < rounds; i++) hash = (hash * 31 + i) % 65521;
  return hash;
}

function light(rounds) {
  let hash = 1;
  for (let i = 0; i < rounds; i++) hash = (hash * 31 + i) % 65521;
  return hash;
}

// Turns of equal length could keep step with the samples.
function shares(goOn) {
  let sum = 0;
  for (let size = 1; goOn(); size = size * 75 % 32749) sum += heavy(3 * size) + light(size);
  return sum;
}

function announced(goOn) {
  ready();
  shares(goOn);
}

function names(goOn) {
  const till = new Till(), shelf = new Shelf();

  while (goOn()) {
    new Cart().total();
    Cart.größe計算();
    till.ring(till.size);
    shelf.restock();
    [1].forEach(() => stir(20000));
  }
}

function descend(depth) {
  return depth > 1 ? descend(depth - 1) + 1 : stir(500000);
}

function deep(goOn) {
  while (goOn()) descend(500);
}

function compress(data) {
  return deflateSync(data, { level: 9 });
}

function zlib(goOn) {
  const data = Buffer.from(Array.from({ length: 1 << 16 }, () => Math.random() * 4));
  while (goOn()) compress(data);
}

function compare(a, b) {
  return stir(2000) && a - b;
}

function builtin(goOn) {
  while (goOn()) [5, 3, 8, 1, 9, 2, 7].sort(compare);
}

function loadAddon() {
  const loaded = { exports: {} };
  process.dlopen(loaded, process.env.LIBJOBS);
  return loaded.exports;
}

function addon(goOn) {
  const { down } = loadAddon();
  let depth = 0;

  function up() {
    if (depth++ < 2) down(up);
    else stir(100000);
    depth--;
  }
  while (goOn()) up();
}

function scribbled(goOn) {
  const { scribble } = loadAddon();
  const inner = () => scribble() + 1, outer = () => inner() + 1;

  while (goOn()) outer();
}

function match(text) {
  return /^(a+)+b/.test(text);
}

// V8 replaces from C++, which calls the compiled expression without an entry frame.
function replace(text) {
  return text.replace(/(a+)+b/g, "$1");
}

function regexp(goOn) {
  const text = "a".repeat(16);
  while (goOn()) match(replace(text) && text);
}

// spin(n) counts down from n, and then calls the import m.back.
const WASM = "0061736d0100000001080260000060017f00020a01016d046261636b000003020101070801047370" +
  "696e00010a120110000340200041016b22000d000b10000b";

function wasm(goOn) {
  const back = () => stir(20000);
  const module = new WebAssembly.Module(Buffer.from(WASM, "hex"));
  const { spin } = new WebAssembly.Instance(module, { m: { back } }).exports;

  while (goOn()) spin(200000);
}

function allocate(kept) {
  for (let i = 0; i < 2000; i++) kept[Math.floor(Math.random() * 200000)] = { at: [i, `#${i}`] };
}

function garbage(goOn) {
  const kept = [];
  while (goOn()) allocate(kept);
}

// Tiny functions spend much of their time without a frame.
const first = (n) => n + 1, second = (n) => first(n) + first(n), third = (n) => second(n) + 1;

function tiny(goOn) {
  while (goOn()) for (let i = 0; i < 10000; i++) third(i);
}

// It is too large to inline, and drops the argument that it does not declare as it returns.
const large = new Function("n", `if (n < 0) { ${"n.a = n.b + n.c;".repeat(80)} } return n & 7;`);
const inlined = (n) => large(n, 1) + 1;

// Its unwritten slots hold the return addresses of the built-ins that have run before it.
function spacious(isRare) {
  let sum = 0;
  for (let i = 0; i < 50; i++) sum += inlined(i);
  if (!isRare) return sum;
  const a = Date.now(), b = Date.now(), c = Date.now(), d = Date.now(), e = Date.now();
  return sum + Date.now() + a * b + c * d + e;
}

function surplus(goOn) {
  const calls = [Date.now, Object.is, Math.hypot, Array.of, parseFloat]
    .flatMap((call) => [spacious, call]);
  for (let n = 0; goOn(); n++) for (const call of calls) call(n % 1000 === 0);
}

// Each change of the constant throws away the code that is running, with the calls that it inlines.
function deoptimized(goOn) {
  const settings = { scale: 1 };
  const change = (wanted) => wanted && (settings[`key${stir(9)}${Date.now()}`] = stir(9));
  const inner = (wanted) => {
    Reflect.apply(slow, null, [wanted]);
    return settings.scale;
  };
  const outer = (wanted) => inner(wanted) + 1;
  const slow = new Proxy((wanted) => change(wanted) && stir(5000000), {});

  while (goOn()) for (let i = 1; i <= 100000; i++) outer(i === 100000);
}

function inWorker(ms) {
  shares(timer(ms));
}

function workers() {
  for (let i = 0; i < 2; i++) new Worker(__filename, { workerData: Number(process.argv[3]) });
}

function sleeps() {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
}

function reads() {
  readSync(0, Buffer.alloc(1));
}

function asleep() {
  new Worker(__filename).on("message", () => {
    ready();
    reads();
  });
}

function stuck() {
  match("b");
  match("b");
  ready();
  match("a".repeat(64));
}

if (isMainThread) {
  run({ addon, announced, asleep, builtin, deep, deoptimized, garbage, names, regexp, scribbled,
    shares, stuck, surplus, tiny, wasm, workers, zlib });
} else if (workerData) {
  inWorker(workerData);
} else {
  require("node:worker_threads").parentPort.postMessage("");
  sleeps();
}
