#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The HTML and SVG flame graphs, in headless browsers. The cases are in tests/browser.
#
#   CHROMIUM   runs every case; chromium by default
#   FIREFOX    runs the main cases too; firefox-esr by default
#   CACHE      where the packages from npm are kept; ~/.cache/bpfprof by default
#
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

: "${CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/bpfprof}"

for command in node npm "${CHROMIUM:-chromium}"; do
	command -v "$command" >/dev/null || skip_all "$command is not installed"
done
NODE_PATH=$("$top/tests/npm-install" browser "$CACHE") || exit 1
FIREFOX=$(command -v "${FIREFOX:-firefox-esr}")
export FIREFOX NODE_PATH BPFPROF PROGRAMS
# shellcheck disable=SC2154 # ktap.sh sets it.
cd "$ktap_scratch" && node "$top/tests/browser/run.js"
