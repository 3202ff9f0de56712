#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# From a fresh clone to an installed bpfprof, its package, man page and completions. Needs all that
# the build does. The cases share one build, and nothing is installed outside the scratch folder.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

# The make that runs the tests must not pass on its options or its job server.
unset MAKEFLAGS MFLAGS MAKELEVEL
# shellcheck disable=SC2154 # ktap.sh sets it.
readonly CLONE=$ktap_scratch/clone STAGE="$ktap_scratch/the stage"
readonly INSTALLED=$STAGE/opt/prof

make_clone() {
	make -s -j"$(nproc)" -C "$CLONE" "$@" >make.log
}

need_installation() {
	[[ ! -d $INSTALLED ]] || return 0
	if [[ ! -e $top/.git ]] || ! git clone --quiet "$top" "$CLONE"; then
		mkdir -p "$CLONE"
		tar -C "$top" --exclude=./build --exclude=./.git -c . | tar -C "$CLONE" -x
	fi
	make_clone install PREFIX=/opt/prof DESTDIR="$STAGE"
}

# without_the_source SCRIPT: run it in mounts of its own, where the clone is empty.
without_the_source() {
	exits_with 0 unshare --mount --propagation private bash -ec \
		"mount -t tmpfs none ${CLONE@Q}; $1"
}

# Prints a script. Its configuration file makes it write both kinds of output.
main_job() {
	printf 'frequency = %s\noutput = -\noutput = a.html\n' "$RATE" >job.conf
	echo "bpfprof --config job.conf -- ${PROGRAMS@Q}/chain $(ms 300)"
}

expect_main_job_done() {
	expect_nearly_all "$CHAIN"
	expect_line a.html '</html>'
}

from_a_fresh_clone() {
	need_installation
	expect_equal 'what is installed' "$(find "$INSTALLED" -type f -printf '%P %m\n' | sort)" \
		"bin/bpfprof 755
include/bpfprof.h 644
share/bash-completion/completions/bpfprof 644
share/man/man1/bpfprof.1 644
share/zsh/site-functions/_bpfprof 644"
	PATH=$INSTALLED/bin:$PATH without_the_source "$(main_job)"
	expect_main_job_done
	cc -I"$INSTALLED/include" -o polish "$top/docs/example/polish.c"
}

uninstall_takes_only_its_own() {
	need_installation
	HOME=$PWD make_clone install 'PREFIX=~/local'
	touch local/bin/other
	local/bin/bpfprof --version
	HOME=$PWD make_clone uninstall 'PREFIX=~/local'
	expect_equal 'what is left' "$(find local -type f)" local/bin/other
}

# dpkg checks the dependencies against this machine's packages, but writes only to an overlay.
from_the_package() {
	need_command dpkg-shlibdeps
	need_command lintian
	grep -qw overlay /proc/filesystems || unsupported 'the kernel has no overlayfs'
	need_installation
	make_clone deb
	mv "$CLONE"/build/bpfprof_*.deb a.deb
	dpkg-deb --field a.deb Depends >depends
	expect_line depends 'libbpf[0-9]+ \(>= .*libc6 \(>= .*libelf1'
	TMPDIR=$PWD lintian --allow-root --fail-on error,warning a.deb

	mkdir layers
	without_the_source "mount -t tmpfs none layers
		for folder in etc usr var; do
			mkdir layers/\$folder{,.work}
			mount -t overlay none /\$folder \
				-o lowerdir=/\$folder,upperdir=layers/\$folder,workdir=layers/\$folder.work
		done
		PATH=/usr/sbin:/usr/bin:/sbin:/bin
		dpkg --no-triggers --path-include='*' --install a.deb >dpkg.log
		dpkg --verify bpfprof >verified
		$(main_job)
		dpkg --no-triggers --purge bpfprof >>dpkg.log
		[[ ! -e /usr/bin/bpfprof ]]"
	expect_main_job_done
	expect_no_line verified .
}

the_man_page_is_sound_and_whole() {
	local word

	need_command mandoc
	need_installation
	mandoc -T lint "$INSTALLED/share/man/man1/bpfprof.1"
	mandoc -T ascii "$INSTALLED/share/man/man1/bpfprof.1" | sed 's/.\x08//g' >page
	"$INSTALLED/bin/bpfprof" --help >help
	expect_equal 'the options' "$(grep -Eo '^ {7}(-., )?--[a-z-]+' page | tr -d ' ')" \
		"$(grep -Eo '^  (-.,|   ) --[a-z-]+' help | tr -d ' ')"
	while read -r word; do
		expect_line page "^ +bpfprof $word "
	done < <(sed -En 's/^ {7}bpfprof ([a-z]+) .*/\1/p' help)
	expect_line page '^ +-F, --frequency HZ$'
}

# What is typed before a Tab, and what the line then is.
readonly COMPLETIONS=(
	'rep' 'report'
	'--freq' '--frequency'
	'-a -f speeds' '-a -f speedscope'
	'--event=page' '--event=page-faults'
	'top --group-by cmd' 'top --group-by cmdline'
	'--mode off' '--mode offcpu'
	'report --state sl' 'report --state sleeping'
	'dump --frames na' 'dump --frames native'
	'-a -e branch' '-a -e branch-misses'
	'dump --js' 'dump --json'
	'report --foc' 'report --focus'
	'record --foc' 'record --foc'
	'info --js' 'info --json'
	'diff bef' 'diff before.folded'
	'report -q with' 'report -q with space.txt'
	'--config bef' '--config before.folded'
	'--debug-dir be' '--debug-dir best'
	'--frequency sa' '--frequency sa'
	'-d 1 -- sha512s' '-d 1 -- sha512sum'
	'-- true --freq' '-- true --freq'
)

# completion SHELL [LIBRARY]: types at a real prompt, where bpfprof only notes its arguments.
completion() {
	local i expected=()
	local -A start=([bash]='bash --norc -i' [zsh]='zsh -f -i')
	local -A load=(
		[bash]="${2:+source $2;} source ${INSTALLED@Q}/share/bash-completion/completions/bpfprof"
		[zsh]="fpath+=(${INSTALLED@Q}/share/zsh/site-functions); autoload compinit; compinit -uD"
	)

	need_command "$1"
	need_command script
	[[ -z ${2:-} || -f $2 ]] || skip "there is no $2"
	need_installation
	mkdir best
	touch before.folded 'with space.txt'
	echo "${load[$1]}; bpfprof() { echo \"\$*\" >>lines; }" >keys
	for ((i = 0; i < ${#COMPLETIONS[@]}; i += 2)); do
		printf 'bpfprof %s\t\n' "${COMPLETIONS[i]}" >>keys
		expected+=("${COMPLETIONS[i + 1]}")
	done
	printf 'bpfprof -p 1,%s\t\nexit\n' $$ >>keys
	HOME=$PWD TERM=xterm timeout "$((30 * TIME_SCALE))" script -qec "${start[$1]}" screen <keys >/dev/null
	sed 's|[=/,]$||' lines | diff - <(printf '%s\n' "${expected[@]}" "-p 1,$$")
	expect_no_line screen 'not found|error|bad |invalid'
}

check from_a_fresh_clone
check uninstall_takes_only_its_own
check from_the_package
check the_man_page_is_sound_and_whole
check completion bash
check completion bash /usr/share/bash-completion/bash_completion
check completion zsh
finish
