/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a thread did from when to when, as far as its samples tell. A wait has exact bounds. A
 * sample on the CPU is assumed to reach half a period in each direction, or up to a nearby sample.
 */
#pragma once

#include "profile/fiber.h"
#include "profile/state.h"
#include "report/tracks.h"

enum lane {
	LANE_STATES, /* none in a profile of CPU time */
	LANE_GC,
	LANE_FIBERS, /* unbroken runs; of a root fiber only after another fiber has run */
	NR_LANES,
};

struct span {
	u64 start;
	u64 end;
	/*
	 * 0 for an exact span. Where a thread switched too often for every wait to be recorded, the
	 * spans of its states have the same bounds, and this is the time that it spent in this
	 * state.
	 */
	u64 share;
	u64 first; /* with @last, indexes into the track's samples; not set for states */
	u64 last;
	u32 value;	  /* the state, or the fiber */
	u32 site;	  /* of an exact wait */
	bool may_be_part; /* a gap with no samples parts it from another run of the same fiber */
};

typedef VEC(struct span) span_list;

/* Each lane is in the order of time. */
struct spans {
	span_list lanes[NR_LANES];
};

struct span_finder {
	const struct profile *profile;
	struct site_facts *sites;
	bool may_find; /* if false, no track has any span */
};

void span_finder_init(struct span_finder *finder, const struct profile *profile);
void span_finder_deinit(struct span_finder *finder);

void spans_init(struct spans *spans, const struct span_finder *finder, const struct track *track);
void spans_deinit(struct spans *spans);

static inline u64 span_length(const struct span *span)
{
	return span->end - span->start;
}
