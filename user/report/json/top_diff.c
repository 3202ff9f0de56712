// SPDX-License-Identifier: BSD-2-Clause
/* The functions that changed most between two profiles, as JSON. */
#include "report/tables/changes.h"

#include "report/json/table.h"
#include "report/reports.h"

/* A scaled weight may have a fraction. With 17 digits, it reads back as the same double. */
static void put_double(struct json *json, const char *key, double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%.17g", number);
	json_literal(json, key, text);
}

static void put_change(struct json *json, const char *key, const double *weights)
{
	json_open(json, key, '{');
	put_double(json, "before", weights[BEFORE]);
	put_double(json, "after", weights[AFTER]);
	put_double(json, "change", difference(weights));
	json_close(json, '}');
}

static void put_side(struct json *json, const struct changes *changes, enum diff_side side,
		     const struct profile *profile)
{
	json_open(json, side == BEFORE ? "before" : "after", '{');
	json_put_measure(json, &profile->metadata);
	json_number(json, "total", changes->tallies[side].total);
	put_double(json, "scale", changes->diff.scale[side]);
	json_close(json, '}');
}

void write_top_diff_json(FILE *out, const struct profile *before, const struct profile *after,
			 const struct view *view)
{
	struct json json = { .out = out, .is_indented = true };
	struct changes changes;

	changes_init(&changes, before, after, view);
	json_start_table(&json, "diff", changes.diff.metadata);
	json_bool(&json, "normalized", view->normalize);
	put_side(&json, &changes, BEFORE, before);
	put_side(&json, &changes, AFTER, after);
	put_change(&json, "total", changes.totals);
	json_open(&json, "rows", '[');
	vec_for_each(change, &changes.shown) {
		json_open(&json, NULL, '{');
		json_string(&json, "name", change->name);
		put_change(&json, "self", change->self);
		put_change(&json, "total", change->total);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_number(&json, "hidden_rows", changes.nr_hidden);
	put_double(&json, "hidden_change", changes.hidden_change);
	json_end_table(&json);
	changes_deinit(&changes);
}
