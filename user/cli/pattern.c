// SPDX-License-Identifier: BSD-2-Clause
/*
 * glibc compiles a repetition by copying what is repeated, so that "a" and thirty times "+" take
 * all of a machine's memory; and it follows groups by recursion. So a pattern is measured first.
 */
#include "cli/pattern.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NESTING 100
#define MAX_COPIED 4096 /* items, by all of a pattern's repetitions */

/* @text is after the opening bracket. A "]" that comes first, or ends a class, does not close. */
static const char *skip_bracket(const char *text)
{
	text += *text == '^';
	text += *text == ']';
	while (*text && *text != ']') {
		bool is_class = *text == '[' && text[1] && strchr(":.=", text[1]);
		const char *end = is_class ? strstr(text + 2, (char[]){ text[1], ']', 0 }) : NULL;

		text = end ? end + 2 : text + 1;
	}
	return text + !!*text;
}

/* @text is after the brace of "{2}", "{2,}" or "{2,5}". Gives how many more copies that makes. */
static u64 take_interval(const char **text)
{
	char *end;
	u64 count = strtoull(*text, &end, 10);

	if (*end == ',') {
		u64 most = strtoull(end + 1, &end, 10);

		count = max(count, most);
	}
	*text = end + (*end == '}');
	return min(count, (u64)MAX_COPIED + 1);
}

static int check_size(const char *text, struct error *error)
{
	u64 starts[MAX_NESTING], size = 0, last = 0, copied = 0; /* @last is the size of an item */
	int depth = 0;

	while (*text && copied <= MAX_COPIED) {
		char c = *text++;

		if (c == '(') {
			if (depth == MAX_NESTING)
				return error_set(error, EINVAL, "its groups nest more than %d deep",
						 MAX_NESTING);
			starts[depth++] = size;
		} else if (c == ')' && depth) {
			last = ++size - starts[--depth];
		} else if (strchr("*?+{", c)) {
			u64 more = last * (c == '{' ? take_interval(&text) : c == '+');

			copied += more;
			size += more + 1;
			last += more + 1;
		} else {
			text = c == '[' ? skip_bracket(text) : text + (c == '\\' && *text);
			size += last = 1;
		}
	}
	if (copied > MAX_COPIED)
		return error_set(error, EINVAL,
				 "it repeats too much: written out, it grows by over %d items",
				 MAX_COPIED);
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
