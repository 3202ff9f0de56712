// SPDX-License-Identifier: BSD-2-Clause
#include "report/tables/stalls.h"

#include "base/u64map.h"

#define DEFAULT_ROWS 10
#define MIN_PERCENT 20 /* of its run, for a stack to be shown */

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

void stalls_init(struct stalls *stalls, const struct profile *profile, const struct view *view)
{
	*stalls = (struct stalls){ .profile = profile,
				   .view = view,
				   .site_paths = xcalloc(profile->sites.count, sizeof(u32)) };
	call_tree_add(&stalls->paths, ROOT_NODE, ~0U);
	tracks_init(&stalls->tracks, profile, view);
	find_runs(stalls, &stalls->tracks);
	find_stacks(stalls);
}

void stalls_deinit(struct stalls *stalls)
{
	vec_for_each(stall, &stalls->rows)
		vec_deinit(&stall->stacks);
	vec_deinit(&stalls->rows);
	vec_deinit(&stalls->frames);
	free(stalls->site_paths);
	call_tree_deinit(&stalls->paths);
	tracks_deinit(&stalls->tracks);
}

const frame_list *path_nodes(struct stalls *stalls, u32 path, u32 end)
{
	stalls->frames.count = 0;
	for (; path != end; path = caller_of(stalls, path))
		vec_push(&stalls->frames, path);
	return &stalls->frames;
}

const char *why_no_stalls(const struct profile *profile)
{
	if (!profile_is_timed(profile))
		return "folded text has no times and no fibers; record with -o FILE.bpfprof";
	if (profile->metadata.mode == MODE_OFFCPU || !metadata_weight_nsec(&profile->metadata))
		return "this profile does not say when threads ran; record with --mode cpu or wall, and no -e";
	if (!profile->nr_samples)
		return "there are no samples";
	return "no thread was seen to switch between fibers";
}
