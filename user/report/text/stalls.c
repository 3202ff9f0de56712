// SPDX-License-Identifier: BSD-2-Clause
/* The longest unbroken runs of fibers: while one runs, every other on its thread has to wait. */
#include "base/clock.h"
#include "base/u64map.h"
#include "report/call_tree.h"
#include "report/reports.h"
#include "report/spans.h"

#define DEFAULT_ROWS 10
#define MIN_PERCENT 20 /* of its run, for a stack to be shown */

/*
 * A stack that is shown. Its weight includes its callees, except those that are shown themselves.
 */
struct hot_stack {
	u32 path;
	u64 weight;
};

struct stall {
	const struct track *track;
	struct span run;
	u64 weight;
	VEC(struct hot_stack) stacks;
};

struct stalls {
	const struct profile *profile;
	const struct view *view;
	VEC(struct stall) rows;
	u64 nr_runs;
	struct call_tree paths; /* has only the stacks of the rows */
	u32 *site_paths;	/* by site: its path plus one */
	frame_list frames;
};

static int compare_places(const void *a, const void *b)
{
	const struct stall *x = a, *y = b;

	return compare(x->track, y->track) ?: compare(x->run.first, y->run.first);
}

static int compare_lengths(const void *a, const void *b)
{
	const struct stall *x = a, *y = b;

	return compare(span_length(&y->run), span_length(&x->run)) ?: compare_places(a, b);
}

static void keep_longest(struct stalls *stalls, u64 limit)
{
	vec_sort(&stalls->rows, compare_lengths);
	stalls->rows.count = min((u64)stalls->rows.count, limit);
}

static void find_runs(struct stalls *stalls, const track_list *tracks)
{
	u64 limit = stalls->view->limit ?: DEFAULT_ROWS;
	struct span_finder finder;

	span_finder_init(&finder, stalls->profile);
	vec_for_each(track, tracks) {
		struct spans spans;

		spans_init(&spans, &finder, track);
		vec_for_each(run, &spans.lanes[LANE_FIBERS]) {
			vec_push(&stalls->rows, (struct stall){ .track = track, .run = *run });
			if (stalls->rows.count > 2 * limit)
				keep_longest(stalls, limit);
			stalls->nr_runs++;
		}
		spans_deinit(&spans);
	}
	keep_longest(stalls, limit);
	span_finder_deinit(&finder);
}

static u32 caller_of(const struct stalls *stalls, u32 path)
{
	return call_tree_node(&stalls->paths, path)->parent;
}

static u32 path_of(struct stalls *stalls, u32 site)
{
	const struct profile *profile = stalls->profile;
	u32 path = ROOT_NODE;

	if (stalls->site_paths[site])
		return stalls->site_paths[site] - 1;
	view_stack(stalls->view, profile, profile_site(profile, site)->stack, &stalls->frames);
	vec_for_each(frame, &stalls->frames) {
		char *label __free = view_frame_label(stalls->view, profile, *frame);

		path = call_tree_add(&stalls->paths, path,
				     call_tree_add_label(&stalls->paths, LABEL_FRAME, label));
	}
	stalls->site_paths[site] = path + 1;
	return path;
}

static int compare_callees_first(const void *a, const void *b)
{
	return compare(*(const u32 *)b, *(const u32 *)a);
}

static int compare_stacks(const void *a, const void *b)
{
	const struct hot_stack *x = a, *y = b;

	return compare(y->weight, x->weight) ?: compare(x->path, y->path);
}

/*
 * A stack that is too light counts for its caller. @weights maps each path to its weight plus one.
 */
static void choose_stacks(struct stalls *stalls, struct stall *stall, struct u64map *weights)
{
	VEC(u32) paths = {};

	u64map_for_each(slot, weights)
		vec_push(&paths, slot->key);
	vec_sort(&paths, compare_callees_first);
	vec_for_each(path, &paths) {
		u64 weight = u64map_get(weights, *path) - 1;

		if (*path == ROOT_NODE)
			break;
		if (100 * (double)weight >= MIN_PERCENT * (double)stall->weight)
			vec_push(&stall->stacks, (struct hot_stack){ *path, weight });
		else
			u64map_insert(weights, caller_of(stalls, *path))->value += weight;
	}
	vec_sort(&stall->stacks, compare_stacks);
	vec_deinit(&paths);
}

static void add_weight(struct stalls *stalls, struct u64map *weights, u32 leaf, u64 weight)
{
	for (u32 path = leaf; !u64map_get(weights, path); path = caller_of(stalls, path))
		u64map_insert(weights, path)->value = 1;
	u64map_insert(weights, leaf)->value += weight;
}

static void find_stacks(struct stalls *stalls)
{
	struct timeline_reader reader = {};
	const struct track *track = NULL;
	u64 index = 0;

	vec_sort(&stalls->rows, compare_places);
	vec_for_each(stall, &stalls->rows) {
		struct u64map weights = {};

		if (stall->track != track) {
			track = stall->track;
			reader = (struct timeline_reader){};
			index = 0;
		}
		for (; index <= stall->run.last && timeline_next(&track->samples, &reader);
		     index++) {
			if (index < stall->run.first)
				continue;
			add_weight(stalls, &weights, path_of(stalls, reader.sample.site),
				   reader.sample.values[WEIGHT]);
			stall->weight += reader.sample.values[WEIGHT];
		}
		choose_stacks(stalls, stall, &weights);
		u64map_deinit(&weights);
	}
	vec_sort(&stalls->rows, compare_lengths);
}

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
	frame_list *nodes = &stalls->frames;

	nodes->count = 0;
	for (; path != end; path = caller_of(stalls, path))
		vec_push(nodes, path);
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

static const char *why_none(const struct profile *profile)
{
	if (!profile_is_timed(profile))
		return "folded text has no times and no fibers; record with -o FILE.bpfprof";
	if (profile->metadata.mode == MODE_OFFCPU || !metadata_weight_nsec(&profile->metadata))
		return "this profile does not say when threads ran; record with --mode cpu or wall, and no -e";
	if (!profile->nr_samples)
		return "there are no samples";
	return "no thread was seen to switch between fibers";
}

static void print_stalls(FILE *out, struct stalls *stalls)
{
	if (!stalls->rows.count) {
		fprintf(out, "No fiber runs: %s\n", why_none(stalls->profile));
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
	u32 *site_paths __free = xcalloc(profile->sites.count, sizeof(u32));
	struct stalls stalls = { .profile = profile, .view = view, .site_paths = site_paths };
	track_list tracks;

	call_tree_add(&stalls.paths, ROOT_NODE, ~0U);
	tracks_init(&tracks, profile, view);
	find_runs(&stalls, &tracks);
	find_stacks(&stalls);
	print_stalls(out, &stalls);

	vec_for_each(stall, &stalls.rows)
		vec_deinit(&stall->stacks);
	vec_deinit(&stalls.rows);
	vec_deinit(&stalls.frames);
	call_tree_deinit(&stalls.paths);
	tracks_deinit(&tracks);
}
