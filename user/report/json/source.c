// SPDX-License-Identifier: BSD-2-Clause
/* The hot lines of the hot files, as JSON. */
#include "report/tables/source.h"

#include "report/json/table.h"
#include "report/reports.h"
#include "report/text/columns.h"

static void put_line(struct json *json, const struct excerpt_line *line)
{
	char *text __free = line->text ? expand_tabs(line->text, line->length) : NULL;

	json_open(json, NULL, '{');
	json_number(json, "line", line->number);
	json_put_weights(json, line->weights);
	json_string_or_null(json, "function", line->function);
	if (text)
		json_string(json, "text", text);
	else
		json_literal(json, "text", "null");
	json_close(json, '}');
}

static void put_excerpt(struct json *json, const struct excerpt *excerpt)
{
	json_open(json, NULL, '{');
	json_string(json, "path", excerpt->path);
	json_put_weights(json, excerpt->weights);
	json_string_or_null(json, "text_path",
			    excerpt->problem   ? NULL :
			    excerpt->near_path ?:
						 excerpt->path);
	json_string_or_null(json, "problem", excerpt->problem);
	json_bool(json, "changed", excerpt->is_modified || excerpt->is_short);
	json_open(json, "lines", '[');
	vec_for_each(line, &excerpt->lines)
		put_line(json, line);
	json_close(json, ']');
	json_close(json, '}');
}

void write_source_json(FILE *out, const struct profile *profile, const struct view *view)
{
	struct json json = { .out = out, .is_indented = true };
	struct excerpt excerpt = {};
	struct listing listing;

	listing_init(&listing, profile, view);
	json_start_table(&json, "source", &profile->metadata);
	json_number(&json, "total", listing.total);
	json_open(&json, "files", '[');
	while (listing_next(&listing, &excerpt))
		put_excerpt(&json, &excerpt);
	json_close(&json, ']');
	json_number(&json, "hidden_self", listing.hidden);
	json_number(&json, "without_line", listing.unplaced);
	json_end_table(&json);
	listing_deinit(&listing);
}
