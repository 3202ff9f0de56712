/* SPDX-License-Identifier: BSD-2-Clause */
/* Finding the code of eval functions in files. Each file is asked each question once. */
#pragma once

#include "runtime/eval_spec.h"
#include "runtime/runtime.h"

#define MAX_NEAR_MISSES 3

/* A stretch of a file's code, in answer to @question; or if it is empty, word that it was asked. */
struct eval_part {
	u64 question;
	u64 function; /* where the function that it belongs to starts */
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

/* Each of these sees to it that the answer is in eval_parts_of(file), and returns its question. */
u64 search_own_eval(struct mapped_file *file);
u64 search_function(struct mapped_file *file, u64 address);
u64 search_spec(struct eval_search *search, size_t index, struct mapped_file *file);

/* Whether the file's @address is in a garbage collector that search_own_eval() has found. */
bool is_in_collector(struct mapped_file *file, u64 address);

/* Warns of each spec that matches nothing in any process that it is for. */
void eval_search_finish(struct eval_search *search, const struct process_table *processes);
