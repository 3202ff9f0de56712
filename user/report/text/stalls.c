// SPDX-License-Identifier: BSD-2-Clause
/* The longest unbroken runs of fibers, as text. */
#include "report/tables/stalls.h"

#include "base/clock.h"
#include "report/reports.h"

/* Paths are numbered after their callers. */
static u32 common_path(const struct stalls *stalls, u32 a, u32 b)
{
	while (a != b) {
		u32 *deeper = a > b ? &a : &b;

		*deeper = caller_of(stalls, *deeper);
	}
	return a;
}

/* Prints @path. Of the callers that it shares with the path @above, only the innermost is shown. */
static void print_path(FILE *out, struct stalls *stalls, u32 path, u32 above)
{
	u32 end = caller_of(stalls, common_path(stalls, path, above));
	const frame_list *nodes = path_nodes(stalls, path, end);

	if (end != ROOT_NODE)
		fputs("...;", out);
	for (size_t i = nodes->count; i--;)
		fprintf(out, "%s%c", call_tree_text(&stalls->paths, nodes->items[i]),
			i ? ';' : '\n');
}

static void print_stall(FILE *out, struct stalls *stalls, const struct stall *stall)
{
	const struct track *track = stall->track;
	char fiber[16] = "root";

	if (stall->run.value != ROOT_FIBER)
		snprintf(fiber, sizeof(fiber), "%u", stall->run.value);
	fprintf(out, "%8.1fms %9.3fs %6s  %s", (double)span_length(&stall->run) / 1e3,
		(double)stall->run.start / 1e6, fiber, track->process_name);
	if (stalls->view->group_by != GROUP_BY_PID)
		fprintf(out, "/%u", track->pid);
	fprintf(out, ", %s/%u%s\n", track->name, track->tid,
		stall->run.may_be_part ? " [may be longer]" : "");
	vec_for_each(stack, &stall->stacks) {
		fprintf(out, "%9.0f%%  ", 100 * (double)stack->weight / (double)stall->weight);
		print_path(out, stalls, stack->path,
			   stack > stall->stacks.items ? stack[-1].path : ROOT_NODE);
	}
}

static void print_stalls(FILE *out, struct stalls *stalls)
{
	if (!stalls->rows.count) {
		fprintf(out, "No fiber runs: %s\n", why_no_stalls(stalls->profile));
		return;
	}
	fprintf(out, "Longest unbroken fiber runs: %zu of %llu, from a sample every %.3g ms\n\n",
		stalls->rows.count, stalls->nr_runs,
		(double)stalls->profile->metadata.period / NSEC_PER_MSEC);
	fprintf(out, "%10s %10s %6s  %s\n", "LENGTH", "START", "FIBER", "PROCESS, THREAD");
	vec_for_each(stall, &stalls->rows)
		print_stall(out, stalls, stall);
}

void write_stalls(FILE *out, const struct profile *profile, const struct view *view)
{
	struct stalls stalls;

	stalls_init(&stalls, profile, view);
	print_stalls(out, &stalls);
	stalls_deinit(&stalls);
}
