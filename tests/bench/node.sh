#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# A Node target: BPF time per sample, its slowdown beside that of V8's own profiler, and how much of
# the TypeScript compiler is read.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

NODE=${NODE:-node}
TARGET=("$NODE" "$HERE/workloads/deep_stack.js")
CHAIN=$(printf ';frame_%02d [^;]*' {1..30})
ROUNDS=${ROUNDS:-5}
SLOWDOWN_MSEC=2000

# cpu_prof COMMAND...: runs Node with a sample every millisecond, and leaves them in $WORK/folded.
cpu_prof() {
	"$1" --cpu-prof --cpu-prof-dir "$WORK" --cpu-prof-name run.json "${@:2}"
	# shellcheck disable=SC2016
	"$1" -e 'const { nodes } = require(process.argv[1]), byId = new Map(nodes.map((n) => [n.id, n]));
		(function print(node, callers) {
			const stack = `${callers};${node.callFrame.functionName} (file)`;
			console.log(stack, node.hitCount);
			node.children?.forEach((id) => print(byId.get(id), stack));
		})(nodes[0], "node");' "$WORK/run.json" >"$WORK/folded"
}

need "$NODE" npm
version="Node $("$NODE" -p process.versions.node)"
modules=$("$HERE/../npm-install" browser "$CACHE")

mixed_sample_table "30 distinct JavaScript frames"
for option in --no-turbo-inlining --no-opt --jitless; do
	TARGET=("$NODE" "$option" "$HERE/workloads/deep_stack.js")
	compare_sample_time "The same, with \`$option\`" interpreted_sample sixty_frame_sample \
		2> >(grep -v '^Warning: disabling flag' >&2)
done

TARGET=("$NODE" "$HERE/workloads/deep_stack.js")
slowdown_table "$version"
# It does not always show inlined functions.
CHAIN=';frame_01 ' slowdown "node --cpu-prof" cpu_prof

real_work_table "$version" "tsc on the flame graph page" ';checkSourceFile ' \
	"$NODE" "$modules/typescript/lib/_tsc.js" --allowJs --checkJs --strict --noEmit --target es2022 \
	--lib es2022,dom "$HERE"/../../user/report/html/page/*.js
