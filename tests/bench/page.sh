#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The HTML page of a large profile: its size, and how long it takes to answer in headless Chromium.

# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

SAMPLES=${SAMPLES:-10000000} STACKS=100000

need node npm "${CHROMIUM:-chromium}"
NODE_PATH=$("$HERE/../npm-install" browser "${CACHE:?run make bench}")
export NODE_PATH

"$PROGRAMS/make-recording" "$SAMPLES" $STACKS >"$WORK/input"
"$BUILD/bpfprof" report -q "$WORK/input" -o "$WORK/page.html"
node "$HERE/../browser/measure.js" "$WORK/page.html" "$SAMPLES" >"$WORK/times"

size=$(calc %.1f "$(stat -c %s "$WORK/page.html") / 1e6")
RATE=1000 table "A page of $size MB, with $SAMPLES samples of $STACKS stacks" \
	Action "CPU time of the page's thread, ms: median (range)"
while IFS=: read -r action times; do
	read -ra times_taken <<<"$times"
	row "$action" "$(spread "${times_taken[@]}")"
done <"$WORK/times"
