// SPDX-License-Identifier: BSD-2-Clause
/* The call tree. Its rows are not nested, since parsers limit the depth of JSON. */
#include "report/tables/tree.h"

#include "report/json/table.h"
#include "report/reports.h"

static void put_row(struct json *json, const struct tree_row *row, bool has_self)
{
	json_open(json, NULL, '{');
	json_string_or_null(json, "name", row->name);
	if (row->parent == NO_PARENT)
		json_literal(json, "parent", "null");
	else
		json_number(json, "parent", row->parent);
	if (has_self)
		json_number(json, "self", row->weights.self);
	else
		json_literal(json, "self", "null");
	json_number(json, "total", row->weights.total);
	json_number(json, "recursion", row->recursion);
	json_number(json, "pruned", row->nr_pruned);
	json_close(json, '}');
}

void write_tree_json(FILE *out, const struct profile *profile, const struct view *view)
{
	struct json json = { .out = out, .is_indented = true };
	struct tree_table tree;

	tree_table_init(&tree, profile, view);
	json_start_table(&json, "tree", &profile->metadata);
	json_bool(&json, "inverted", view->invert);
	json_number(&json, "total", tree.total);
	json_open(&json, "rows", '[');
	vec_for_each(row, &tree.rows)
		put_row(&json, row, !view->invert);
	json_close(&json, ']');
	json_end_table(&json);
	tree_table_deinit(&tree);
}
