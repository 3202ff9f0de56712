/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The page's timeline. Time is cut into ticks, and a cell is the weight that one site has in one
 * tick. So the page's size stops growing with the number of samples, and every total stays exact.
 * The time of a wait is spread over its span. Each of the profile's values has its own cells.
 */
#pragma once

#include "profile/profile.h"
#include "report/html/columns.h"

struct time_axis {
	u64 tick;     /* in microseconds */
	u64 first;    /* the page's first tick, counted from the start of the run */
	u64 nr_ticks; /* 0 if there is nothing to show */
};

/* @page_sites maps each of the profile's sites that has a value to one of the page's @nr_sites. */
struct time_axis add_time_columns(struct columns *columns, const struct profile *profile,
				  const u32 *page_sites, u32 nr_sites);
