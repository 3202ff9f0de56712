// SPDX-License-Identifier: BSD-2-Clause
#include "report/text/columns.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "base/alloc.h"
#include "base/utf8.h"
#include "base/vec.h"

#define TAB_STOP 8
#define SPACES "        " /* as many */
#define ELLIPSIS "..."

/* Our text is UTF-8 in any locale. If C.UTF-8 is not installed, no character counts as wide. */
static size_t character_columns(wchar_t code)
{
	static locale_t utf8;
	locale_t previous;
	int columns;

	if (code < 0x80)
		return 1;
	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL) ?: LC_GLOBAL_LOCALE;
	previous = uselocale(utf8);
	columns = wcwidth(code);
	uselocale(previous);
	return columns < 0 ? 1 : columns;
}

/* Steps over a character of printable text, and returns the columns that it takes. */
static size_t next_character(const char **text)
{
	u8 first = *(*text)++;
	wchar_t code = first & (first >= 0xf0 ? 0x07 : first >= 0xe0 ? 0x0f : 0x3f);

	while ((**text & 0xc0) == 0x80)
		code = code << 6 | (*(*text)++ & 0x3f);
	return character_columns(code);
}

/* The bytes at the start of @text that fit in @columns. */
static size_t fitting_length(const char *text, size_t columns)
{
	const char *end = text;

	for (size_t used = 0; *end;) {
		const char *next = end;

		used += next_character(&next);
		if (used > columns)
			break;
		end = next;
	}
	return end - text;
}

void cut_to_columns(char *text, size_t columns)
{
	size_t dots = min(columns, strlen(ELLIPSIS));
	char *end;

	if (!text[fitting_length(text, columns)])
		return;
	/* No character has fewer bytes than columns, so there is room. */
	end = text + fitting_length(text, columns - dots);
	memset(end, '.', dots);
	end[dots] = '\0';
}

void print_text(FILE *out, const char *text)
{
	char *copy __free = xstrdup(text);

	make_printable(copy);
	fputs(copy, out);
}

char *expand_tabs(const char *text, size_t length)
{
	char *copy __free = xstrndup(text, length);
	VEC(char) expanded = {};

	for (char *rest = copy; rest;) {
		char *piece = strsep(&rest, "\t");
		size_t columns = 0;

		make_printable(piece);
		vec_append(&expanded, piece, strlen(piece));
		for (const char *c = piece; *c;)
			columns += next_character(&c);
		if (rest)
			vec_append(&expanded, SPACES, TAB_STOP - columns % TAB_STOP);
	}
	vec_push(&expanded, '\0');
	return expanded.items;
}
