/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The page's rows of spans and of memory. Time is cut into grains, and whatever is shorter than a
 * grain is merged, so the page's size stops growing with the length of the run.
 */
#pragma once

#include "report/html/timeline.h"
#include "report/view.h"

/* @page_threads maps each of the profile's threads that has weight to its number on the page. */
void add_span_columns(struct columns *columns, const struct profile *profile,
		      const struct view *view, const struct time_axis *axis,
		      const u32 *page_threads);

void add_memory_columns(struct columns *columns, const struct profile *profile,
			const struct time_axis *axis);
