// SPDX-License-Identifier: BSD-2-Clause
#include "report/json/table.h"

#include "report/tables/top.h"

void json_put_measure(struct json *json, const struct metadata *metadata)
{
	bool is_known = *metadata_kind(metadata);

	json_string_or_null(json, "mode", is_known ? mode_names[metadata->mode] : NULL);
	json_string_or_null(json, "event", metadata->event);
	json_string_or_null(json, "unit", is_known ? metadata_unit(metadata) : NULL);
	json_number_or_null(json, "unit_ns", metadata_weight_nsec(metadata));
}

void json_start_table(struct json *json, const char *name, const struct metadata *metadata)
{
	json_open(json, NULL, '{');
	json_string(json, "table", name);
	json_put_measure(json, metadata);
}

void json_end_table(struct json *json)
{
	json_close(json, '}');
	fputc('\n', json->out);
}

void json_put_weights(struct json *json, struct node_weights weights)
{
	json_number(json, "self", weights.self);
	json_number(json, "total", weights.total);
}

static void put_rows(struct json *json, const struct top_rows *rows)
{
	json_number(json, "total", rows->total);
	json_open(json, "rows", '[');
	vec_for_each(row, &rows->shown) {
		json_open(json, NULL, '{');
		json_string(json, "name", row->name);
		json_put_weights(json,
				 (struct node_weights){ row->weights->self, row->weights->total });
		json_open(json, "states", '{');
		for (enum thread_state state = 0; state < NR_STATES; state++)
			json_number(json, state_name(state), row->weights->by_state[state]);
		json_close(json, '}');
		json_close(json, '}');
	}
	json_close(json, ']');
	json_number(json, "hidden_rows", rows->nr_hidden);
	json_number(json, "hidden_self", rows->hidden_self);
}

void json_put_ranking(struct json *json, const struct ranking *ranking, u64 limit)
{
	struct top_rows active __cleanup(top_rows_deinit), idle __cleanup(top_rows_deinit);

	top_rows_init(&active, &ranking->active, BY_SELF, limit);
	top_rows_init_leaves(&idle, &ranking->idle, limit);
	put_rows(json, &active);
	json_open(json, "idle", '{');
	json_number(json, "threads", ranking->nr_idle_threads);
	put_rows(json, &idle);
	json_close(json, '}');
}
