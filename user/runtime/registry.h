/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A process's runtimes, and the address ranges of their eval functions. They come from what is
 * detected in the files that it maps, from --eval-func, and from the lists of bpfprof.h.
 *
 * All is worked out from the mappings, again whenever those change. So a fork inherits the ranges,
 * and an exec or another mapping in their place ends them, with nothing more to do.
 */
#pragma once

#include "runtime/eval_search.h"

enum eval_source {
	EVAL_DETECTED,
	EVAL_GIVEN, /* by the user; it joins every runtime of the process */
	EVAL_LISTED,
};

struct eval_range {
	u64 start;
	u64 end;
	enum eval_source source;
	enum eval_kind kind;
	u64 bias; /* of the runtime that it was detected in */
	struct mapped_file *file;
	u64 function; /* in the file */
};

struct mapped_runtime {
	struct runtime *runtime;
	struct mapped_file *file;
	u64 bias;
};

/* One sample, as one runtime of its process sees it. */
struct runtime_sample {
	struct process *process;
	const struct registry *registry;
	const struct mapped_runtime *mapped;
	/* The walker's items after its ITEM_RUNTIME. Both are NULL if it did not run. */
	const struct interp_item *items;
	const struct interp_item *items_end;
};

struct eval_list {
	u64 bias; /* of its runtime */
	VEC(u64) functions;
};

struct registry {
	bool is_current;
	VEC(struct mapped_runtime) runtimes;
	VEC(struct eval_range) ranges; /* sorted, and without overlaps */
	VEC(struct eval_list) lists;
};

/* Valid until the process's mappings or lists change. With a NULL @search, it has no ranges. */
const struct registry *registry_of(struct process *process, struct eval_search *search);

/* @words are those of a RECORD_EVAL_LIST. */
void registry_set_list(struct process *process, const u64 *words, size_t count);

const struct eval_range *eval_range_at(const struct registry *registry, u64 address);

/* What a range is to one runtime of its process. @range may be NULL. */
enum eval_kind eval_kind_for(const struct eval_range *range, const struct mapped_runtime *mapped);

/* The name of the range's function, to be freed. */
char *eval_range_name(const struct eval_range *range);
