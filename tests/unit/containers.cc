// SPDX-License-Identifier: BSD-2-Clause
/* Enough of the standard library for deep chains of inlined templates. It never runs. */
#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace store {
template <typename Map> size_t tally(std::vector<std::string> words)
{
	std::deque<std::shared_ptr<std::string>> seen;
	Map counts;

	std::stable_sort(words.begin(), words.end(),
			 [](const auto &a, const auto &b) { return a.size() < b.size(); });
	for (const auto &word : words)
		if (counts[word]++)
			seen.push_front(std::make_shared<std::string>(word + "s"));
	return counts.size() + seen.size();
}
}

int main(int argc, char **argv)
{
	std::vector<std::string> words(argv, argv + argc);

	return store::tally<std::map<std::string, int>>(words) +
	       store::tally<std::unordered_map<std::string, long>>(words);
}
