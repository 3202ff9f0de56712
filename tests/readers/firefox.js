// SPDX-License-Identifier: BSD-2-Clause
// Usage: node firefox.js FILE [FROM,TO]
//
// Load a file with the Firefox Profiler's own code. Print "SELF TOTAL NAME" for each function, and
// "thread PID TID NAME" for each thread; only of those seconds, if they are given. Then print
// "marker COUNT MILLISECONDS NAME" for each kind of marker, and "counter PID BYTES" for each
// counter's range.
'use strict';
const { execFileSync, spawn } = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');

const program = require.resolve('@firefox-devtools/profiler-cli/dist/profiler-cli.js');
const sessions = fs.mkdtempSync(path.join(os.tmpdir(), 'readers-'));
const env = { PROFILER_CLI_NO_SYMBOLICATE: '1', PROFILER_CLI_SESSION_DIR: sessions };

function run(...words) {
	return execFileSync(process.execPath, [program, ...words, '--session', 'test'], {
		env, stdio: 'pipe', encoding: 'utf8', maxBuffer: Infinity, timeout: 30000,
	});
}

const ask = (...words) => JSON.parse(run(...words, '--json'));

const readLog = () => String(fs.readFileSync(path.join(sessions, 'test.log'), { flag: 'a+' }));

// The "load" command gives its daemon half a second to start, which a busy machine can miss.
function load(file) {
	const daemon = spawn(process.execPath, [program, '--daemon', file, '--session', 'test'],
			     { env, stdio: 'ignore' });
	const deadline = Date.now() + 60000;

	daemon.unref();
	// A daemon that hangs on a bad file would not answer a request to stop.
	process.on('exit', () => {
		daemon.kill('SIGKILL');
		fs.rmSync(sessions, { recursive: true, maxRetries: 3 });
	});
	for (let log = ''; !log.includes('Profile loaded successfully'); log = readLog()) {
		if (Date.now() > deadline || log.includes('[ERROR]'))
			throw new Error(`${file} was not loaded:\n${log}`);
		Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
	}
}

load(process.argv[2]);
if (process.argv[3])
	run('zoom', 'push', process.argv[3]);

const { threads } = ask('thread', 'list', '--limit', '0');
const all = threads.map(thread => thread.threadHandle).join();

for (const thread of threads)
	console.log('thread', thread.pid, thread.tid, thread.name);
for (const row of ask('thread', 'functions', '--thread', all, '--limit', '0').functions)
	console.log(row.selfSamples, row.totalSamples, row.name);
for (const { markerName, count, durationStats } of ask('thread', 'markers', '--thread', all).byType)
	console.log('marker', count, Math.round(count * durationStats.avg), markerName);
for (const { pid, stats } of ask('counter', 'list').counters)
	console.log('counter', pid, stats[0].value);
