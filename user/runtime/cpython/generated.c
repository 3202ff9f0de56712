// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/cpython/generated.h"

#include "runtime/cpython/layout.h"
#include "runtime/registry.h"
#include "symbolize/perf_map.h"

/* An arena of trampolines is made of whole pages, and holds nothing else. */
#define ARENA_PAGE_SIZE 4096
#define MAX_ARENA_PAGES 65536

static bool is_generated(const struct native_stack *stack, size_t i)
{
	return i < stack->count && stack->frames[i].origin == IN_GENERATED_CODE;
}

/* The nearest frame beyond @i that is not a gap, or the number of frames. */
static size_t caller_of(const struct native_stack *stack, size_t i)
{
	return i + 1 + (i + 1 < stack->count && stack->frames[i + 1].is_gap);
}

/*
 * An eval frame calls the JIT's code through a shim, which is generated too, or from 3.15 is an
 * eval part. It may also call a built-in that another compiler has made, but only that can be in a
 * perf map.
 */
static bool is_jit_code(const struct splice *splice, size_t i)
{
	const struct perf_map *map = splice->sample->process->perf_map;
	const struct native_stack *stack = &splice->stack;
	size_t caller = caller_of(stack, i);

	if (splice->sample->mapped->runtime->release < PYTHON(13) ||
	    (map && perf_map_find(map, stack->frames[i].pc, ~0ULL).line))
		return false;
	if (is_generated(stack, caller))
		caller = caller_of(stack, caller);
	return caller < stack->count && stack->frames[caller].eval;
}

static void free_pages(void *pages)
{
	u64map_deinit(pages);
}

/*
 * Each Python function has a copy of a stub that calls the eval function. A copy that is not in
 * that call is known by its neighbours.
 */
static bool is_trampoline(const struct splice *splice, size_t i)
{
	static const struct attachment_type type = { sizeof(struct u64map), .deinit = free_pages };
	struct u64map *pages = attachment_get(&splice->sample->process->attachments, &type);
	u64 page = splice->stack.frames[i].pc / ARENA_PAGE_SIZE;

	if (!i || !splice->stack.frames[i - 1].eval)
		return u64map_get(pages, page);
	if (pages->count < MAX_ARENA_PAGES)
		u64map_insert(pages, page)->value = true;
	return true;
}

/* From the root to the leaf, since the callers' trampolines may give away the leaf's. */
void cpython_mark_generated_code(struct splice *splice)
{
	struct native_stack *stack = &splice->stack;

	for (size_t i = stack->count; i--;)
		if (is_generated(stack, i))
			stack->frames[i].is_compiled =
				is_jit_code(splice, i) || is_trampoline(splice, i);
}
