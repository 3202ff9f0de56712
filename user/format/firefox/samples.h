/* SPDX-License-Identifier: BSD-2-Clause */
/* The table of samples that each thread of a Firefox profile has. */
#pragma once

#include "format/firefox/tables.h"
#include "report/tracks.h"

/* Whether the tables have a column for the CPU time of each row. */
bool firefox_has_cpu_time(const struct profile *profile);

/* Writes the member "samples". A wait gets a row for each @slice microseconds of its span. */
void firefox_put_samples(struct json *json, struct firefox_tables *tables,
			 const struct track *track, u64 slice);
