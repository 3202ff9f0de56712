// SPDX-License-Identifier: BSD-2-Clause
// Usage: node deep_stack.js MILLISECONDS
//
// Spins under 30 distinct functions, and prints its turns a second. The chain is called again and
// again, so that V8 compiles it as it would a server's hot path.
"use strict";

function frame_01(turns) { return frame_02(turns) + 1; }
function frame_02(turns) { return frame_03(turns) + 2; }
function frame_03(turns) { return frame_04(turns) + 3; }
function frame_04(turns) { return frame_05(turns) + 4; }
function frame_05(turns) { return frame_06(turns) + 5; }
function frame_06(turns) { return frame_07(turns) + 6; }
function frame_07(turns) { return frame_08(turns) + 7; }
function frame_08(turns) { return frame_09(turns) + 8; }
function frame_09(turns) { return frame_10(turns) + 9; }
function frame_10(turns) { return frame_11(turns) + 10; }
function frame_11(turns) { return frame_12(turns) + 11; }
function frame_12(turns) { return frame_13(turns) + 12; }
function frame_13(turns) { return frame_14(turns) + 13; }
function frame_14(turns) { return frame_15(turns) + 14; }
function frame_15(turns) { return frame_16(turns) + 15; }
function frame_16(turns) { return frame_17(turns) + 16; }
function frame_17(turns) { return frame_18(turns) + 17; }
function frame_18(turns) { return frame_19(turns) + 18; }
function frame_19(turns) { return frame_20(turns) + 19; }
function frame_20(turns) { return frame_21(turns) + 20; }
function frame_21(turns) { return frame_22(turns) + 21; }
function frame_22(turns) { return frame_23(turns) + 22; }
function frame_23(turns) { return frame_24(turns) + 23; }
function frame_24(turns) { return frame_25(turns) + 24; }
function frame_25(turns) { return frame_26(turns) + 25; }
function frame_26(turns) { return frame_27(turns) + 26; }
function frame_27(turns) { return frame_28(turns) + 27; }
function frame_28(turns) { return frame_29(turns) + 28; }
function frame_29(turns) { return frame_30(turns) + 29; }

function frame_30(turns) {
  let hash = 1;
  for (let i = 0; i < turns; i++) hash = (hash * 31 + i) % 65521;
  return hash;
}

function turnsPerSecond(length) {
  const start = Date.now();
  let turns = 0;

  for (; Date.now() < start + length; turns++) frame_01(20000);
  return Math.round(turns * 1000 / (Date.now() - start));
}

turnsPerSecond(400);
console.log(`turns ${turnsPerSecond(Number(process.argv[2]))}`);
