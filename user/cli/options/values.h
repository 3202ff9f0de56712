/* SPDX-License-Identifier: BSD-2-Clause */
/* The kinds of value that options take. Each error says what was expected. */
#pragma once

#include "base/error.h"
#include "process/procfs.h"

int parse_count(const char *text, u64 least, u64 most, u64 *count, struct error *error);

/* Returns the index of @text in @names, which ends with NULL. */
int parse_choice(const char *text, const char *const *names, struct error *error);

/* The same for a table of pointers to things that have a name. */
#define parse_item(text, table, error)                             \
	({                                                         \
		VEC(const char *) names_ = {};                     \
		int choice_;                                       \
		for (size_t i_ = 0; (table)[i_]; i_++)             \
			vec_push(&names_, (table)[i_]->name);      \
		vec_push(&names_, NULL);                           \
		choice_ = parse_choice(text, names_.items, error); \
		vec_deinit(&names_);                               \
		choice_;                                           \
	})

/* "12,34", added to @ids. */
int parse_ids(const char *text, id_list *ids, struct error *error);

/* "500ms", in nanoseconds. A bare number is in seconds, unless @needs_unit. */
int parse_time(const char *text, bool needs_unit, u64 *time, struct error *error);

/* "997" or "10kHz", as the nanoseconds from one to the next. */
int parse_frequency(const char *text, u64 *period, struct error *error);

/* "16K", in bytes. */
int parse_size(const char *text, u64 most, u64 *size, struct error *error);

/* "2-5", "500ms-" or "-1m", in microseconds. An end that is left out is 0. */
int parse_time_range(const char *text, u64 *from, u64 *to, struct error *error);

/* "running,io", added to @states as a bit for each enum thread_state. */
int parse_states(const char *text, u32 *states, struct error *error);
