// SPDX-License-Identifier: BSD-2-Clause
// Usage: node chain.js MS
'use strict';

function spin(x) {
	for (let i = 0; i < 200000; i++)
		x = (Math.imul(x, x) + 1) | 0;
	return x;
}

function inner(x) {
	return spin(x) + 1;
}

// The call goes through one of V8's builtins.
function outer(x) {
	return [x, x + 1].map(inner).length;
}

function main(ms) {
	const start = process.cpuUsage();

	while (process.cpuUsage(start).user < 1000 * ms)
		outer(3);
}

main(Number(process.argv[2]));
