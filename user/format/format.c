// SPDX-License-Identifier: BSD-2-Clause
#include "format/format.h"

#include "base/text.h"

/* These are only written, and their code is in report/. */
const struct format html_format = {
	.name = "html",
	.endings = { ".html" },
	.needs = NEEDS_SAMPLES | NEEDS_IDS | NEEDS_LINES | NEEDS_MEMORY | NEEDS_LABELS,
	.write = write_html,
	.write_diff = write_html_diff,
};
const struct format svg_format = { "svg", { ".svg" }, .write = write_svg };
const struct format top_format = { "top", .needs = NEEDS_WAITERS, .write = write_top,
				   .write_diff = write_top_diff };
const struct format tree_format = { "tree", .write = write_tree };
const struct format source_format = { "source", .needs = NEEDS_LINES, .write = write_source };
const struct format stalls_format = { "stalls", .needs = NEEDS_SAMPLES | NEEDS_IDS | NEEDS_LABELS,
				      .write = write_stalls };

/* The first match wins, so the format with ".speedscope.json" comes before that with ".json". */
const struct format *const formats[] = {
	&folded_format, &recording_format,  &html_format,    &svg_format,
	&pprof_format,	&speedscope_format, &firefox_format, &top_format,
	&tree_format,	&source_format,	    &stalls_format,  NULL,
};

const struct format *format_by_name(const char *name)
{
	const struct format *const *format = formats;

	while (*format && strcmp((*format)->name, name))
		format++;
	return *format;
}

const struct format *format_by_ending(const char *path)
{
	char *unpacked __free = xstrndup(path, strlen(path) - (has_suffix(path, ".gz") ? 3 : 0));

	for (const struct format *const *format = formats; *format; format++)
		for (const char *const *ending = (*format)->endings; *ending; ending++)
			if (has_suffix(path, *ending) || has_suffix(unpacked, *ending))
				return *format;
	return NULL;
}

const struct format *format_by_content(const char *head, size_t size)
{
	const struct format *const *format = formats;

	while (*format && !((*format)->probe && (*format)->probe(head, size)))
		format++;
	return *format ?: &folded_format;
}
