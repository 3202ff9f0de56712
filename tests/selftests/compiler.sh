#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# A C++ compile gives whole stacks: three short processes, deep recursion and a very large table.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

command -v g++ >/dev/null || skip_all 'g++ is not installed'

gxx_compile() {
	cat >words.cc <<-'EOF'
		#include <map>
		#include <sstream>
		#include <string>

		std::size_t distinct_words(const std::string &text)
		{
			std::istringstream stream(text);
			std::map<std::string, int> counts;

			for (std::string word; stream >> word;)
				counts[word]++;
			return counts.size();
		}
	EOF
	record -- g++ -std=c++20 -O2 -c words.cc
	expect_share 80 100 '^cc1plus;'
	expect_entry_points
}

check gxx_compile
finish
