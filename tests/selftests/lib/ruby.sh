# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# interpreter.sh, and what the tests of Ruby share. To `calls` and NATIVE, a C method looks like a
# native frame: it has no file.
#
#   RUBY   the interpreter under test; /usr/bin/ruby by default
#
# shellcheck source=tests/selftests/lib/interpreter.sh
source "$(dirname "${BASH_SOURCE[0]}")/interpreter.sh"

RUBY=$(command -v "${RUBY:-/usr/bin/ruby}") || skip_all 'Ruby is not installed'
unset RUBYOPT RUBYLIB RUBY_YJIT_ENABLE RUBY_MN_THREADS GEM_HOME GEM_PATH
# RELEASE is 304 for 3.4.
read -r VERSION RELEASE HAS_YJIT < <("$RUBY" --disable-gems -e '
	major, minor = RUBY_VERSION.split(".").map(&:to_i)
	puts "#{major}.#{minor} #{major * 100 + minor} #{defined?(RubyVM::YJIT) ? 1 : 0}"')

# Reasons for check_unless.
NO_YJIT='' NO_MN_THREADS=''
((HAS_YJIT)) || NO_YJIT='this Ruby has no YJIT'
((RELEASE >= 303)) || NO_MN_THREADS='M:N threads came with Ruby 3.3'

# shellcheck disable=SC2034 # These are for the scripts.
readonly VERSION RELEASE HAS_YJIT NO_YJIT NO_MN_THREADS SCRIPTS=$top/tests/programs/ruby \
	INTERPRETED=' \([^;]*(\.rb|>)(:[0-9]+)?\)(;|$)'

# _start has no name where its symbol has no size.
ENTRY=${ENTRY/_start;/(_start|[^;]+\\+0x[0-9a-f]+);}

# A case may add options, or put a wrapper in front. RubyGems would take most of a short run.
ruby=("$RUBY" --disable-gems)

# profile_ruby SCRIPT JOB MS [OPTION...]: what the script prints is in "err".
profile_ruby() {
	need_runtime ruby
	record "${@:4}" -- "${ruby[@]}" "$SCRIPTS/$1.rb" "$2" "$(ms "$3")"
}

# Run the chain under "announced" until the case ends. Sets $target.
start_ruby() {
	start_ready "${ruby[@]}" "$SCRIPTS/jobs.rb" announced "$FOREVER"
}

# keep_stacks_under, but the samples that lack their Ruby frames stay, and so count against the test,
# unless their native frames show that the interpreter was starting or ending.
keep_job() {
	drop_stacks ';ruby_(init|options|cleanup);'
	keep_stacks "$(calls "$1")|$UNREAD"
}

# Print the stacks of shapes.rb as caller_locations would. It gives a C method its caller's line, and
# before 3.4 names no class. Folders are left out.
as_backtraces() {
	local bare=''

	((RELEASE >= 304)) || bare='s/(^|;| in )[A-Z][A-Za-z:]*[#.]/\1/g'
	sed -E 's/^[^;]+;//; s/;Object#spin \(.*//' out | awk -F';' -v OFS=';' '{
		place = " (:0)"
		for (i = 1; i <= NF; i++) {
			if (match($i, / \((\(eval.*|[^ ]*):[0-9]+\)$/))
				place = substr($i, RSTART)
			else
				$i = $i place
		}
		print
	}' | sed -E "s,[^ (]*/,,g; $bare" | sort -u
}

# Every stack that shapes.rb printed was sampled, and no other.
expect_backtraces() {
	profile_ruby shapes all 12 --frames interp --lines -U
	sed -En 's,[^ (]*/,,g; s/^stack //p' err | sort -u >expected
	sed -i '/^stack /d' err
	expect_between 'the number of shapes' "$(wc -l <expected)" 70 200
	keep_stacks ';Object#spin '
	as_backtraces >seen
	diff expected seen || fail 'caller_locations (<) and the profile (>) differ'
}
