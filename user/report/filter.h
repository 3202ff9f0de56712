/* SPDX-License-Identifier: BSD-2-Clause */
/* Which samples of a profile are wanted. */
#pragma once

#include "base/error.h"
#include "report/view.h"

typedef VEC(const char *) text_list;

/* A sample must match one entry of each list that has any, and none of @ignore. */
struct filter {
	VEC(u32) pids;
	VEC(u32) tids;
	text_list names; /* of its process or its thread */
	text_list focus; /* patterns, for any of its frames */
	text_list ignore;
	text_list roots; /* as @focus, and the stack then starts at the outermost match */
	u32 states;	 /* a bit for each enum thread_state */
	bool has_time;
	u64 from; /* in microseconds from the start */
	u64 to;	  /* 0 for the end */
};

/* Fails if the profile, which messages call @name, does not hold what the filter asks about. */
int filter_check(const struct filter *filter, const struct profile *profile, const char *name,
		 struct error *error);

/*
 * Patterns are matched against the frames that @view shows, with those of the process and the
 * thread: against the whole label, a function's bare name, and the library_label() of a frame that
 * has no name. Stacks are cut at their roots last, so the other filters see them whole. Memory
 * readings are filtered only by process, thread and time.
 */
int filter_apply(const struct filter *filter, const struct view *view, struct profile *profile,
		 struct error *error);
