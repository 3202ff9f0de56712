// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/suggest.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/edit_distance.h"
#include "base/text.h"

/* A shorter word is part of too many names. */
#define MIN_PART 3

/* A slip of the fingers is likelier than the start of a name, and that than another part of it. */
enum {
	SLIP = 0,
	START = 100,
	PART,
	TOO_FAR
};

static size_t distance_of(const char *word, const char *name)
{
	size_t edits = edit_distance(word, name);

	if (edits <= (strlen(name) + 1) / 3)
		return SLIP + edits;
	if (strlen(word) < MIN_PART)
		return TOO_FAR;
	if (has_prefix(name, word) || has_prefix(word, name))
		return START;
	return strstr(name, word) || has_suffix(word, name) ? PART : TOO_FAR;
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
