// SPDX-License-Identifier: BSD-2-Clause
/*
 * glibc compiles a repetition by copying what is repeated, so that "a" and thirty times "+" take
 * all of a machine's memory. It follows groups by recursion, and a loop that may match nothing
 * makes it try every way through the pattern. So a pattern is measured first.
 */
#include "cli/options/pattern.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NESTING 100
#define MAX_COPIED 4096	       /* items, by all of a pattern's repetitions */
#define MAX_WITH_EMPTY_LOOP 16 /* operators and copies; each can double the time */

/* @text is after the opening bracket. A "]" that comes first, or ends a class, does not close. */
static const char *skip_bracket(const char *text)
{
	text += *text == '^';
	text += *text == ']';
	while (*text && *text != ']') {
		bool is_class = *text == '[' && text[1] && strchr(":.=", text[1]);
		const char closing[] = { text[1], ']', '\0' };
		const char *end = is_class ? strstr(text + 2, closing) : NULL;

		text = end ? end + 2 : text + 1;
	}
	return text + !!*text;
}

struct measure {
	const char *text; /* what is left */
	u64 nr_copied;
	u64 nr_operators;
	bool has_empty_loop; /* such as (a*)* */
	bool is_too_deep;
};

struct item {
	u64 size;
	bool may_be_empty;
};

/* Takes "*", "?", "+", "{2}", "{2,}", "{,5}" or "{2,5}". */
static void take_repetition(struct measure *measure, struct item *item)
{
	char kind = *measure->text++, *end;
	u64 least = kind == '+', most = 0, copied;
	bool is_loop = kind == '*' || kind == '+';

	if (kind == '{') {
		least = strtoull(measure->text, &end, 10);
		is_loop = end[0] == ',' && end[1] == '}';
		if (*end == ',')
			most = strtoull(end + 1, &end, 10);
		measure->text = end + (*end == '}');
	}
	most = max(least, most);
	copied = item->size * min(most, (u64)MAX_COPIED + 1);
	measure->nr_copied += copied;
	measure->nr_operators++;
	measure->has_empty_loop |= is_loop && item->may_be_empty;
	item->size += copied + 1;
	item->may_be_empty |= !least;
}

static struct item take_branches(struct measure *measure, int depth);

static struct item take_atom(struct measure *measure, int depth)
{
	char c = *measure->text++;

	if (c == '(')
		return take_branches(measure, depth + 1);
	if (c == '[')
		measure->text = skip_bracket(measure->text);
	if (c == '\\' && *measure->text)
		return (struct item){ 1, strchr("bB<>`'123456789", *measure->text++) };
	return (struct item){ 1, c == '^' || c == '$' };
}

static bool goes_on(const struct measure *measure)
{
	return *measure->text && measure->nr_copied <= MAX_COPIED && !measure->is_too_deep;
}

/* Up to the end of the group, or at @depth 0, of the pattern. */
static struct item take_branches(struct measure *measure, int depth)
{
	struct item all = { .size = 1 };
	bool is_empty = true; /* the branch so far may be */

	measure->is_too_deep |= depth > MAX_NESTING;
	while (goes_on(measure) && (!depth || *measure->text != ')')) {
		bool ends_branch = *measure->text == '|';
		struct item item = take_atom(measure, depth);

		while (goes_on(measure) && strchr("*?+{", *measure->text))
			take_repetition(measure, &item);
		measure->nr_operators += ends_branch;
		all.size += item.size;
		all.may_be_empty |= ends_branch && is_empty;
		is_empty = ends_branch || (is_empty && item.may_be_empty);
	}
	measure->text += *measure->text == ')';
	all.may_be_empty |= is_empty;
	return all;
}

static int check_size(const char *text, struct error *error)
{
	struct measure measure = { .text = text };

	take_branches(&measure, 0);
	if (measure.is_too_deep)
		return error_set(error, EINVAL, "its groups nest more than %d deep", MAX_NESTING);
	if (measure.nr_copied > MAX_COPIED)
		return error_set(error, EINVAL,
				 "it repeats too much: written out, it grows by over %d items",
				 MAX_COPIED);
	if (measure.has_empty_loop &&
	    measure.nr_operators + measure.nr_copied > MAX_WITH_EMPTY_LOOP)
		return error_set(error, EINVAL,
				 "it repeats something that may be empty; write (a*)* as a*");
	return 0;
}

int check_pattern(const char *text, struct error *error)
{
	regex_t pattern;
	int code;

	if (check_size(text, error))
		return -EINVAL;
	code = regcomp(&pattern, text, REG_EXTENDED | REG_NOSUB);
	if (!code) {
		regfree(&pattern);
		return 0;
	}
	regerror(code, &pattern, error->message, sizeof(error->message));
	return -EINVAL;
}
