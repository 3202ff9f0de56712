// SPDX-License-Identifier: BSD-2-Clause
/*
 * The pieces form a stack of runs, with the newest run on top. A run is sorted and has no overlaps.
 * Each layer starts as a run of its own, and the top two runs merge while they hold equally many
 * layers, like the carries of a binary counter. So adding n layers costs O(n log n), however
 * additions and lookups interleave. Where two pieces overlap in a merge, a pair records both.
 */
#include "symbolize/range_layers.h"

#define IS_PAIR (1U << 31)

/* The pieces of one run that a merge has yet to consume. */
struct run {
	const struct layer_piece *next, *end;
};

void range_layers_deinit(struct range_layers *layers)
{
	vec_deinit(&layers->pieces);
	vec_deinit(&layers->runs);
	vec_deinit(&layers->pairs);
	layers->count = 0;
}

/*
 * Returns the part of the run's next piece that lies above the address @done. At the end of the
 * run, returns a piece that lies above all others.
 */
static struct layer_piece peek(struct run *run, u64 done)
{
	if (run->next < run->end && run->next->end <= done)
		run->next++;
	if (run->next == run->end)
		return (struct layer_piece){ ~0ULL, ~0ULL, 0 };
	return (struct layer_piece){ max(run->next->start, done), run->next->end,
				     run->next->stack };
}

/* Lays @upper over @lower, and returns the piece of the result that has the lowest address. */
static struct layer_piece first_of(struct range_layers *layers, struct layer_piece upper,
				   struct layer_piece lower)
{
	if (upper.start < lower.start)
		return (struct layer_piece){ upper.start, min(upper.end, lower.start),
					     upper.stack };
	if (lower.start < upper.start)
		return (struct layer_piece){ lower.start, min(lower.end, upper.start),
					     lower.stack };
	vec_push(&layers->pairs, (struct layer_pair){ upper.stack, lower.stack });
	return (struct layer_piece){ upper.start, min(upper.end, lower.end),
				     IS_PAIR | (layers->pairs.count - 1) };
}

/* The merged run is built after the two runs in the array, and then moved into their place. */
static void merge_top_runs(struct range_layers *layers)
{
	size_t middle = layers->runs.items[--layers->runs.count], first = *vec_last(&layers->runs);
	size_t end = layers->pieces.count;
	struct layer_piece *all, *out;
	struct run old, new;

	if (layers->pieces.items[middle - 1].end <= layers->pieces.items[middle].start)
		return;
	/*
	 * Each merged piece starts where an input piece starts or ends, so their number at most
	 * doubles.
	 */
	all = vec_reserve(&layers->pieces, end + 2 * (end - first));
	old = (struct run){ all + first, all + middle };
	new = (struct run){ all + middle, all + end };
	out = all + end;
	for (u64 done = 0;; done = out++->end) {
		struct layer_piece upper = peek(&new, done), lower = peek(&old, done);

		if (new.next == new.end && old.next == old.end)
			break;
		*out = first_of(layers, upper, lower);
	}
	layers->pieces.count = first + (out - (all + end));
	memmove(all + first, all + end, (layers->pieces.count - first) * sizeof(*all));
}

void range_layers_add(struct range_layers *layers, struct range range)
{
	vec_push(&layers->runs, layers->pieces.count);
	vec_push(&layers->pieces, (struct layer_piece){ range.start, range.end, layers->count });
	for (u32 carry = layers->count++; carry & 1; carry >>= 1)
		merge_top_runs(layers);
}

/* NOLINTNEXTLINE(misc-no-recursion): a merge adds one level, and a piece is in at most 31. */
static bool visit_stack(const struct range_layers *layers, u32 stack, bool (*visit)(u32, void *),
			void *context)
{
	const struct layer_pair *pair;

	if (!(stack & IS_PAIR))
		return visit(stack, context);
	pair = &layers->pairs.items[stack & ~IS_PAIR];
	return visit_stack(layers, pair->upper, visit, context) &&
	       visit_stack(layers, pair->lower, visit, context);
}

void range_layers_visit(const struct range_layers *layers, u64 address, bool (*visit)(u32, void *),
			void *context)
{
	size_t end = layers->pieces.count;

	for (size_t run = layers->runs.count; run--; end = layers->runs.items[run]) {
		const struct layer_piece *pieces = layers->pieces.items + layers->runs.items[run];
		size_t count = end - layers->runs.items[run];
		size_t at = partition_point(count, i, pieces[i].end <= address);

		if (at < count && pieces[at].start <= address &&
		    !visit_stack(layers, pieces[at].stack, visit, context))
			return;
	}
}
