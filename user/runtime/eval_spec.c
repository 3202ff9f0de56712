// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/eval_spec.h"

#include "base/text.h"

/* Finds the first single colon. The "::" of a C++ name is not a separator. */
static const char *find_separator(const char *text)
{
	for (const char *colon = text; (colon = strchr(colon, ':')); colon += 2)
		if (colon[1] != ':')
			return colon;
	return NULL;
}

static bool parse_range(const char *text, struct range *range)
{
	char *end;

	range->start = strtoull(text, &end, 16);
	if (!has_prefix(end, "-0x"))
		return false;
	range->end = strtoull(end + 1, &end, 16);
	return !*end && range->start < range->end;
}

int eval_spec_parse(struct eval_spec *spec, const char *text, struct error *error)
{
	size_t digits = strspn(text, "0123456789");
	const char *colon;

	*spec = (struct eval_spec){ .text = text };
	if (digits && digits < 10 && text[digits] == '/') {
		spec->pid = strtoul(text, NULL, 10);
		text += digits + 1;
	}
	colon = find_separator(text);
	if (colon) {
		char *given __free = xstrndup(text, colon - text);

		/* Mappings are reported by their real paths. */
		spec->file = strchr(given, '/') ? realpath(given, NULL) : NULL;
		spec->file = spec->file ?: xstrdup(given);
		text = colon + 1;
	}
	if (!has_prefix(text, "0x"))
		spec->symbol = text;
	if (!*text || (spec->file && !*spec->file) ||
	    (!spec->symbol && (!spec->file || !parse_range(text, &spec->range))))
		return error_set(error, EINVAL,
				 "expected [PID/][FILE:]SYMBOL or [PID/]FILE:0xSTART-0xEND");
	return 0;
}

void eval_spec_deinit(struct eval_spec *spec)
{
	free(spec->file);
}

bool eval_spec_names_file(const struct eval_spec *spec, const char *path)
{
	const char *name = base_name(path);

	if (!spec->file || !strcmp(spec->file, path) || !strcmp(spec->file, name))
		return true;
	return strstr(spec->file, ".so") && has_prefix(name, spec->file) &&
	       name[strlen(spec->file)] == '.';
}
