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

#define STALLS_NEEDS (NEEDS_SAMPLES | NEEDS_IDS | NEEDS_LABELS)

static const struct format top_json = { "top",
					{ ".json" },
					NEEDS_WAITERS,
					.is_table = true,
					.write = write_top_json,
					.write_diff = write_top_diff_json };
static const struct format tree_json = {
	"tree", { ".json" }, .is_table = true, .write = write_tree_json
};
static const struct format source_json = {
	"source", { ".json" }, NEEDS_LINES, .is_table = true, .write = write_source_json
};
static const struct format stalls_json = {
	"stalls", { ".json" }, STALLS_NEEDS, .is_table = true, .write = write_stalls_json
};

const struct format top_format = { "top",
				   .needs = NEEDS_WAITERS,
				   .is_table = true,
				   .write = write_top,
				   .write_diff = write_top_diff,
				   .as_json = &top_json };
const struct format tree_format = { "tree", .is_table = true, .write = write_tree,
				    .as_json = &tree_json };
const struct format source_format = { "source", .needs = NEEDS_LINES, .is_table = true,
				      .write = write_source, .as_json = &source_json };
const struct format stalls_format = { "stalls", .needs = STALLS_NEEDS, .is_table = true,
				      .write = write_stalls, .as_json = &stalls_json };

/* The first match wins, so the format with ".speedscope.json" comes before that with ".json". */
const struct format *const formats[] = {
	&folded_format, &recording_format,  &html_format,    &svg_format,
	&pprof_format,	&speedscope_format, &firefox_format, &top_format,
	&tree_format,	&source_format,	    &stalls_format,  NULL,
};

const struct format *format_by_name(const char *name)
{
	const struct format *const *format = formats;

	while (*format && strcasecmp((*format)->name, name))
		format++;
	return *format;
}

const char *find_ending(const char *path, const char *const *endings)
{
	char *unpacked __free =
		xstrndup(path, strlen(path) - (has_suffix_in_any_case(path, ".gz") ? 3 : 0));

	while (*endings && !has_suffix_in_any_case(path, *endings) &&
	       !has_suffix_in_any_case(unpacked, *endings))
		endings++;
	return *endings;
}

const struct format *format_by_ending(const char *path)
{
	const struct format *const *format = formats;

	while (*format && !find_ending(path, (*format)->endings))
		format++;
	return *format;
}

const struct format *format_for_path(const char *path, const struct format *chosen)
{
	const struct format *format = format_by_ending(path);

	/* A table as JSON takes ".json" from the Firefox format. */
	if (format == &firefox_format && chosen->is_table && find_ending(path, chosen->endings))
		return chosen;
	return format ?: chosen;
}

const struct format *format_by_content(const char *head, size_t size)
{
	const struct format *const *format = formats;

	while (*format && !((*format)->probe && (*format)->probe(head, size)))
		format++;
	return *format ?: &folded_format;
}
