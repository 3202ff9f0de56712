// SPDX-License-Identifier: BSD-2-Clause
#include "format/foreign.h"

#include <regex.h>

#include "base/cursor.h"
#include "base/line_reader.h"

#define GIVE_SOURCE "give the .bpfprof or folded file that it was made from"
#define GIVE_PROFILE "give a .bpfprof or folded file"
#define UNPACK "unpack it first"
#define SPACE "[ \t\r\n]*"
#define TEXT_START "^(\xef\xbb\xbf)?" SPACE

/* A process may have any name, so a first line like this outweighs the signs below. */
#define FOLDED_LINE "^[^\n]*;[^\n]* [0-9]+\n"

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

static const struct {
	const char *bytes;
	size_t size;
	struct foreign_kind kind;
} magics[] = {
	{ MAGIC("PERFILE2"),
	  { "a perf.data file", "fold it with perf script | stackcollapse-perf.pl" } },
	{ MAGIC("\177ELF"), { "an ELF file", "to profile a program, use bpfprof -- COMMAND" } },
	{ MAGIC("FLR\0"), { "a Java Flight Recorder file", "convert it to folded text" } },
	{ MAGIC("\x89PNG"), { "a PNG image", GIVE_PROFILE } },
	{ MAGIC("%PDF-"), { "a PDF document", GIVE_PROFILE } },
	{ MAGIC("\x1f\x8b"), { "a gzip file inside another", UNPACK } },
	{ MAGIC("\3757zXZ"), { "an xz file", UNPACK } },
	{ MAGIC("\x28\xb5\x2f\xfd"), { "a zstd file", UNPACK } },
	{ MAGIC("BZh91AY"), { "a bzip2 file", UNPACK } },
	{ MAGIC("PK\3\4"), { "a zip archive", UNPACK } },
	{ MAGIC("\xff\xfe\0\0"), { "UTF-32 text", "save it as UTF-8" } },
	{ MAGIC("\0\0\xfe\xff"), { "UTF-32 text", "save it as UTF-8" } },
};

/* A stack too may start with < or [ or {. */
static const struct {
	const char *pattern;
	struct foreign_kind kind;
} texts[] = {
	{ TEXT_START "<(!doctype html|html[ >])", { "an HTML page", GIVE_SOURCE } },
	{ TEXT_START "(<[?!][^>]*>" SPACE ")*<svg[ >\n]", { "an SVG image", GIVE_SOURCE } },
	{ TEXT_START "<\\?xml", { "an XML file", GIVE_PROFILE } },
	{ TEXT_START "(\\[" SPACE ")*\\{" SPACE "[\"}]", { "a JSON file", GIVE_SOURCE } },
	{ "^(#[^\n]*\n)*[^;\n]+ [0-9]+\\.[0-9]{6,9}: ",
	  { "the output of perf script", "fold it with stackcollapse-perf.pl" } },
};

static bool matches(const char *text, const char *pattern)
{
	regex_t compiled;
	bool found;

	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB))
		return false;
	found = !regexec(&compiled, text, 0, NULL, 0);
	regfree(&compiled);
	return found;
}

/* It has no magic. Its fields are numbered up to 15, and are numbers or have a length. */
static bool is_pprof(const char *start, size_t size)
{
	struct cursor data = cursor_over(start, size);
	size_t nr_fields = 0;

	for (; cursor_left(&data); nr_fields++) {
		u8 key = cursor_u8(&data);
		u64 value = cursor_uleb128(&data);

		if (key < 8 || key >= 0x80 || (key & 7 & ~2))
			return false;
		if (key & 2)
			cursor_bytes(&data, value);
	}
	return nr_fields >= 3;
}

static bool is_tar(const char *start, size_t size)
{
	static const size_t offset = 257;

	return size > offset && !strncmp(start + offset, "ustar", 5);
}

static size_t count_controls(const char *start, size_t size)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++)
		count += (u8)start[i] < ' ' && (!start[i] || !strchr("\t\n\r\033", start[i]));
	return count;
}

struct foreign_kind foreign_kind_of(const char *start, size_t size)
{
	size_t nr_controls = count_controls(start, size);

	if (!nr_controls && matches(start, FOLDED_LINE))
		return (struct foreign_kind){};
	for (size_t i = 0; i < ARRAY_SIZE(magics); i++)
		if (size >= magics[i].size && !memcmp(start, magics[i].bytes, magics[i].size))
			return magics[i].kind;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (matches(start, texts[i].pattern))
			return texts[i].kind;
	if (is_tar(start, size))
		return (struct foreign_kind){ "a tar archive", UNPACK };
	if (nr_controls > 1 && is_pprof(start, size))
		return (struct foreign_kind){ "a pprof profile", GIVE_SOURCE };
	if (nr_controls > 1 + size / 32 && guess_encoding(start, size) == ENCODING_UTF8)
		return (struct foreign_kind){ "binary data", GIVE_PROFILE };
	return (struct foreign_kind){};
}
