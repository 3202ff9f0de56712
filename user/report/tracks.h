/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A profile's samples, split by thread and sorted by time. A thread that changes its name stays one
 * track, and a thread that runs another program starts a new track. All samples without IDs share
 * one track.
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
	unsigned __int128 waited; /* the sum of the samples' spans */
	u64 end;		  /* of the last sample, in microseconds */
	/*
	 * If the profile has no times, each site is one sample, and the samples are laid end to
	 * end.
	 */
	struct timeline samples;

	/* These are only used while the track is built. */
	bool needs_sorting;
	u64 last_batch; /* the number of the batch that its last sample came from */
};

/* Never empty, since the viewers refuse that. A profile with no samples has one idle track. */
typedef VEC(struct track) track_list;

void tracks_init(track_list *tracks, const struct profile *profile, const struct view *view);
void tracks_deinit(track_list *tracks);

/* Adds an empty track for each process of @resident that has no track. */
void tracks_add_idle(track_list *tracks, const struct profile *profile,
		     const struct resident *resident);

/* The index of the track with the most weight. */
size_t tracks_heaviest(const track_list *tracks);

static inline bool track_is_main(const struct track *track)
{
	return track->pid == track->tid;
}
