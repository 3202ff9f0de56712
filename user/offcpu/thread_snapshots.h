/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes a snapshot of the first stack of each thread that was there when the clocks started. */
#pragma once

#include "base/u64map.h"
#include "bpf/abi/waits.h"
#include "profile/snapshot.h"

/* A zeroed one is empty. */
struct sightings {
	snapshot all;
	struct u64map awaited; /* indexes plus one, by clock */
};

void sightings_deinit(struct sightings *sightings);

/* Takes a RECORD_THREAD too. */
void sightings_add_sample(struct sightings *sightings, const struct sample *sample, u32 thread,
			  u32 stack);
void sightings_add_note(struct sightings *sightings, const struct clock_note *note, u64 stop_time);
