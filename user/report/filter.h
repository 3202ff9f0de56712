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
	bool has_time;
	u64 from; /* in microseconds from the start */
	u64 to;	  /* 0 for the end */
};
