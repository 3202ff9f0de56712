/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A profile's samples by thread, each thread's in the order of time. A thread that changes its name
 * stays one track; one that runs another program starts a new one. What has no IDs is one track.
 */
#pragma once

#include "report/view.h"

struct track {
	u32 pid;
	u32 tid;
	u32 process; /* the same for the tracks of one process, which are next to each other */
	char *process_name; /* printable, like @name */
	char *name;
	u64 weight;
	u64 end; /* of the last sample, in microseconds */
	/* Without real times, there is one to a site, laid end to end as if they had run so. */
	struct timeline samples;
};

/* Never empty, for the viewers refuse that: a profile with no samples has one idle track. */
typedef VEC(struct track) track_list;

void tracks_init(track_list *tracks, const struct profile *profile, const struct view *view);
void tracks_deinit(track_list *tracks);

/* Adds a track with no samples for each of those processes that has none. */
void tracks_add_idle(track_list *tracks, const struct profile *profile,
		     const struct resident *resident);

/* The index of the one with the most weight. */
size_t tracks_heaviest(const track_list *tracks);

static inline bool track_is_main(const struct track *track)
{
	return track->pid == track->tid;
}
