// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/suggest.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/edit_distance.h"
#include "base/text.h"

/* A shorter word would be a substring of too many names. */
#define MIN_SUBSTRING 3

/* A typo ranks before a prefix of a name, and a prefix before any other substring. */
enum {
	TYPO = 0,
	PREFIX = 100,
	SUBSTRING,
	TOO_FAR
};

static size_t distance_of(const char *word, const char *name)
{
	size_t edits = edit_distance(word, name);

	if (edits <= (strlen(name) + 1) / 3)
		return TYPO + edits;
	if (strlen(word) < MIN_SUBSTRING)
		return TOO_FAR;
	if (has_prefix(name, word) || has_prefix(word, name))
		return PREFIX;
	return strstr(name, word) || has_suffix(word, name) ? SUBSTRING : TOO_FAR;
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	char *word __free = xstrdup(suggestion->word);
	size_t distance;

	for (char *c = word; *c; c++)
		*c = (char)tolower((u8)*c);
	distance = distance_of(word, name);
	if (distance < (suggestion->name ? suggestion->distance : TOO_FAR)) {
		suggestion->name = name;
		suggestion->distance = distance;
	}
}
