/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns perf's side-band records into process events, for the target's processes only. */
#pragma once

#include "process/process.h"
#include "source/kernel_code.h"
#include "source/perf_events.h"
#include "source/rss_poller.h"

struct sideband {
	struct file_table *files;
	struct rss_poller *memory;
	struct kernel_code new_code;
	u32 has_perf_map[256]; /* IDs of processes whose perf map is open, as a hash table */
	u64 urgent_until;      /* until then, records should be read without delay */
	u64 overflows;	       /* times that a ring was too full for another record */
	u64 throttles;	       /* times that the kernel paused sampling on a CPU */
};

/* Empties the rings into @events, unsorted, and opens the files that are mapped. */
void sideband_read(struct source *source, struct perf_events *cpus, event_list *events);
