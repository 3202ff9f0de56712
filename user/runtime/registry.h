/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The registry of a process holds its runtimes and the address ranges of their eval functions. Eval
 * functions are detected in the mapped files, given by --eval-func, or listed by the process itself
 * at run time.
 *
 * The registry is rebuilt from the mappings whenever they change. So fork, exec and a mapping that
 * replaces another need no bookkeeping.
 */
#pragma once

#include "runtime/eval_search.h"

enum eval_source {
	EVAL_DETECTED,
	EVAL_GIVEN, /* by --eval-func; applies to every runtime of the process */
	EVAL_LISTED,
};

struct eval_range {
	u64 start;
	u64 end;
	enum eval_source source;
	enum eval_kind kind;
	u64 bias; /* for EVAL_DETECTED, the load bias of the range's runtime */
	struct mapped_file *file;
	u64 function; /* the function's address in @file */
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
	/* The items that follow the ITEM_RUNTIME. Both are NULL if the walker did not run. */
	const struct interp_item *items;
	const struct interp_item *items_end;
};

struct eval_list {
	u64 bias; /* the load bias of the runtime that sent the list */
	VEC(u64) functions;
};

struct registry {
	bool is_current;
	VEC(struct mapped_runtime) runtimes;
	VEC(struct eval_range) ranges; /* sorted, and without overlaps */
	VEC(struct eval_list) lists;
};

/*
 * Returns the registry of @process, which is valid until its mappings or eval lists change. If
 * @search is NULL, the registry has runtimes but no ranges.
 */
const struct registry *registry_of(struct process *process, struct eval_search *search);

/* Replaces one runtime's list of eval functions. @words is the body of a RECORD_EVAL_LIST. */
void registry_set_list(struct process *process, const u64 *words, size_t count);

const struct eval_range *eval_range_at(const struct registry *registry, u64 address);

/* Returns whether @range is eval code for the runtime @mapped. @range may be NULL. */
enum eval_kind eval_kind_for(const struct eval_range *range, const struct mapped_runtime *mapped);

/* Returns the name of the range's function, which the caller frees. */
char *eval_range_name(const struct eval_range *range);
