// SPDX-License-Identifier: BSD-2-Clause
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"

/* Decodes one character and returns its length, or 0 if @bytes does not start with a valid one. */
static size_t utf8_decode(const u8 *bytes, u32 *code)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;

	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return length;
}

void make_printable(char *text)
{
	char *out = text;

	while (*text) {
		u32 code;
		size_t length = utf8_decode((const u8 *)text, &code);

		if (!length || code < 0x20 || (code >= 0x7f && code < 0xa0)) {
			*out++ = '?';
			text += length ?: 1;
			continue;
		}
		while (length--)
			*out++ = *text++;
	}
	*out = '\0';
}

char *put_utf8(char *out, u32 code)
{
	int more;

	if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		code = 0xfffd;
	more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	*out++ = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
	while (more--)
		*out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
	return out;
}

size_t edit_distance(const char *a, const char *b)
{
	size_t rows[3][129], length_a = strnlen(a, 128), length_b = strnlen(b, 128);

	for (size_t j = 0; j <= length_b; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= length_a; i++) {
		size_t *row = rows[i % 3], *above = rows[(i - 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= length_b; j++) {
			size_t changed = above[j - 1] + (a[i - 1] != b[j - 1]);
			size_t shifted = min(above[j], row[j - 1]) + 1;

			row[j] = min(changed, shifted);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = min(row[j], rows[(i - 2) % 3][j - 2] + 1);
		}
	}
	return rows[length_a % 3][length_b];
}

bool has_prefix(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool has_suffix(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

bool symbol_matches(const char *name, const char *const *patterns, size_t count)
{
	char *plain __free = xstrndup(name, strcspn(name, "."));

	for (size_t i = 0; i < count; i++)
		if ((*patterns[i] == *plain || strchr("*?[", *patterns[i])) &&
		    !fnmatch(patterns[i], plain, 0))
			return true;
	return false;
}

const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
