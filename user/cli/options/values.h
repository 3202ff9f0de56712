/* SPDX-License-Identifier: BSD-2-Clause */
/* Parsers for the values that options take. The message of each error says what was expected. */
#pragma once

#include "base/error.h"
#include "process/procfs.h"

int parse_count(const char *text, u64 least, u64 most, u64 *count, struct error *error);

/*
 * Returns the index for which @choices gives @text, in any letter case. @choices gives NULL after
 * its last name.
 */
int parse_choice(const char *text, const char *(*choices)(size_t index), struct error *error);

/* "12,34", added to @ids. */
int parse_ids(const char *text, id_list *ids, struct error *error);

/* "500ms", in nanoseconds. A bare number is in seconds, unless @needs_unit. */
int parse_time(const char *text, bool needs_unit, u64 *time, struct error *error);

/* "997" or "10kHz", converted to a period in nanoseconds. */
int parse_frequency(const char *text, u64 *period, struct error *error);

/* "16K", in bytes. */
int parse_size(const char *text, u64 most, u64 *size, struct error *error);

/* "2-5", "500ms-" or "-1m", in microseconds. An end that is left out is 0. */
int parse_time_range(const char *text, u64 *from, u64 *to, struct error *error);

/* "running,io", added to @states as a bit for each enum thread_state. */
int parse_states(const char *text, u32 *states, struct error *error);

/* The names that parse_states() documents, in the form that parse_choice() takes. */
const char *state_choices(size_t index);
