// SPDX-License-Identifier: BSD-2-Clause
// Usage: node firefox.js FILE [FROM,TO]
//
// Load a file with the Firefox Profiler's own code. Print "SELF TOTAL NAME" for each function, and
// "thread PID TID NAME" for each thread; only of those seconds, if they are given.
'use strict';
const { execFileSync } = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');

const program = require.resolve('@firefox-devtools/profiler-cli/dist/profiler-cli.js');
const sessions = fs.mkdtempSync(path.join(os.tmpdir(), 'readers-'));

function run(...words) {
	return execFileSync(process.execPath, [program, ...words], {
		env: { PROFILER_CLI_NO_SYMBOLICATE: '1', PROFILER_CLI_SESSION_DIR: sessions },
		maxBuffer: Infinity,
		timeout: 30000,
	});
}

const ask = (...words) => JSON.parse(run(...words, '--json'));

// A daemon that hangs on a bad file would not answer a request to stop.
function endDaemon() {
	for (const name of fs.readdirSync(sessions).filter(name => name.endsWith('.json')))
		process.kill(JSON.parse(fs.readFileSync(path.join(sessions, name))).pid, 'SIGKILL');
	fs.rmSync(sessions, { recursive: true });
}

process.on('exit', endDaemon);
run('load', process.argv[2]);
if (process.argv[3])
	run('zoom', 'push', process.argv[3]);

const { threads } = ask('thread', 'list', '--limit', '0');
const all = threads.map(thread => thread.threadHandle).join();

for (const thread of threads)
	console.log('thread', thread.pid, thread.tid, thread.name);
for (const row of ask('thread', 'functions', '--thread', all, '--limit', '0').functions)
	console.log(row.selfSamples, row.totalSamples, row.name);
