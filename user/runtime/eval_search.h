/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the code of eval functions in files. Each search is identified by a query number, and runs
 * only once for each file, which keeps the results.
 */
#pragma once

#include "runtime/eval_spec.h"
#include "runtime/runtime.h"

#define MAX_NEAR_MISSES 3

/* A range of a file's code that @query found. An empty range only records that @query has run. */
struct eval_part {
	u64 query;
	u64 function; /* the start of the function that the range belongs to */
	struct range range;
	enum eval_kind kind;
};

typedef VEC(struct eval_part) eval_part_list;

struct spec_result {
	bool matched;
	struct near_miss {
		char *name;
		size_t distance;
	} near[MAX_NEAR_MISSES]; /* the nearest first */
};

struct eval_search {
	const eval_spec_list *specs;
	struct spec_result *results;
};

void eval_search_init(struct eval_search *search, const eval_spec_list *specs);
void eval_search_deinit(struct eval_search *search);

eval_part_list *eval_parts_of(struct mapped_file *file);

/*
 * These search for the eval function of the file's runtime, for the function at @address, and for
 * the --eval-func at @index. Each returns the query under which eval_parts_of() has the results.
 */
u64 search_own_eval(struct mapped_file *file);
u64 search_function(struct mapped_file *file, u64 address);
u64 search_spec(struct eval_search *search, size_t index, struct mapped_file *file);

/* Whether the file's @address is in a garbage collector that search_own_eval() has found. */
bool is_in_collector(struct mapped_file *file, u64 address);

/* Warns of each --eval-func that matches nothing in any process to which it applies. */
void eval_search_finish(struct eval_search *search, const struct process_table *processes);
