// SPDX-License-Identifier: BSD-2-Clause
#include "report/format.h"

#include "base/text.h"

static const struct format *const formats[] = {
	&folded_format,
};

const struct format *format_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcmp(formats[i]->name, name))
			return formats[i];
	return NULL;
}

const struct format *format_by_ending(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		for (const char *const *ending = formats[i]->endings; *ending; ending++)
			if (has_suffix(path, *ending))
				return formats[i];
	return NULL;
}
