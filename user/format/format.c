// SPDX-License-Identifier: BSD-2-Clause
#include "format/format.h"

#include "base/text.h"

/* An ending comes before any that it ends with. */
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
