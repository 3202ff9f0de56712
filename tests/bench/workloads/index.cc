// SPDX-License-Identifier: BSD-2-Clause
// Something to compile: a few lines that instantiate much of the standard library.
#include <map>
#include <regex>
#include <string>

std::map<std::string, int> count_matches(const std::string &text, const std::string &pattern)
{
	std::map<std::string, int> counts;
	std::regex regex(pattern);

	for (std::sregex_iterator match(text.begin(), text.end(), regex), end; match != end;
	     ++match)
		counts[match->str()]++;
	return counts;
}
