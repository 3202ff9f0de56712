/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns perf's side-band records into process events, for the target's processes only. */
#pragma once

#include "source/perf_events.h"
#include "source/source.h"

/* Empties the rings into @events, unsorted, and opens the files that are mapped. */
void sideband_read(struct source *source, struct perf_events *cpus, event_list *events);
