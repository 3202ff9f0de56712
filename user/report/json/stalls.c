// SPDX-License-Identifier: BSD-2-Clause
/* The longest unbroken runs of fibers, as JSON. */
#include "report/tables/stalls.h"

#include "report/json/table.h"
#include "report/reports.h"

static void put_stack(struct json *json, struct stalls *stalls, const struct hot_stack *stack)
{
	const frame_list *nodes = path_nodes(stalls, stack->path, ROOT_NODE);

	json_open(json, NULL, '{');
	json_number(json, "weight", stack->weight);
	json_open(json, "frames", '[');
	for (size_t i = nodes->count; i--;)
		json_string(json, NULL, call_tree_text(&stalls->paths, nodes->items[i]));
	json_close(json, ']');
	json_close(json, '}');
}

static void put_stall(struct json *json, struct stalls *stalls, const struct stall *stall)
{
	json_open(json, NULL, '{');
	json_number(json, "start_us", stall->run.start);
	json_number(json, "length_us", span_length(&stall->run));
	json_bool(json, "may_be_longer", stall->run.may_be_part);
	json_number(json, "fiber", stall->run.value);
	json_string(json, "process", stall->track->process_name);
	json_number(json, "pid", stall->track->pid);
	json_string(json, "thread", stall->track->name);
	json_number(json, "tid", stall->track->tid);
	json_number(json, "weight", stall->weight);
	json_open(json, "stacks", '[');
	vec_for_each(stack, &stall->stacks)
		put_stack(json, stalls, stack);
	json_close(json, ']');
	json_close(json, '}');
}

void write_stalls_json(FILE *out, const struct profile *profile, const struct view *view)
{
	struct json json = { .out = out, .is_indented = true };
	struct stalls stalls;

	stalls_init(&stalls, profile, view);
	json_start_table(&json, "stalls", &profile->metadata);
	json_number_or_null(&json, "period_ns", profile->metadata.period);
	json_string_or_null(&json, "problem", stalls.rows.count ? NULL : why_no_stalls(profile));
	json_open(&json, "rows", '[');
	vec_for_each(stall, &stalls.rows)
		put_stall(&json, &stalls, stall);
	json_close(&json, ']');
	json_number(&json, "hidden_rows", stalls.nr_runs - stalls.rows.count);
	json_end_table(&json);
	stalls_deinit(&stalls);
}
