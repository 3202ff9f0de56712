// SPDX-License-Identifier: BSD-2-Clause
// Usage: node speedscope.js FILE
//
// Check a file against speedscope's schema, and load it with the importer inside the viewer. Print
// "SELF TOTAL NAME" for each frame of each profile, and "thread WEIGHT UNIT NAME" for the profile.
'use strict';
const fs = require('fs');
const path = require('path');
const vm = require('vm');
const Ajv = require('ajv');

const release = path.dirname(require.resolve('speedscope/dist/release/index.html'));
const read = name => fs.readFileSync(path.join(release, name), 'utf8');

// The viewer exports nothing. So it is run without a page, up to where it would draw one.
function loadImporter() {
	const bundle = read(read('index.html').match(/<script src="(.*?)"/)[1]);
	const name = bundle.match(/function (\w+)\(\w,\w\)\{return\(await \w+\)\.importProfileGroupFromText/)[1];
	const start = bundle.lastIndexOf('console.log(`speedscope v');
	const page = {
		console: { ...console, log() {} },
		location: { hash: '', protocol: 'file:' },
		matchMedia: () => ({ matches: false, addEventListener() {} }),
		navigator: { userAgent: '' },
		setTimeout,
		TextDecoder,
		TextEncoder,
	};

	page.window = page.self = page;
	return vm.runInNewContext(`${bundle.slice(0, start)}return ${name}})()`, page);
}

async function main(file) {
	const text = new TextDecoder('utf-8', { fatal: true }).decode(fs.readFileSync(file));
	const validate = new Ajv().compile(JSON.parse(read('file-format-schema.json')));

	if (!validate(JSON.parse(text)))
		throw new Error(JSON.stringify(validate.errors));
	for (const profile of (await loadImporter()('no-ending', text)).profiles) {
		console.log('thread', profile.getTotalNonIdleWeight(), profile.getWeightUnit(),
			    profile.getName());
		profile.forEachFrame(frame =>
			console.log(frame.getSelfWeight(), frame.getTotalWeight(), frame.name));
	}
}

main(process.argv[2]);
