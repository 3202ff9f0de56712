/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes a profile as a recording, all at once or as it grows. Errors are left in the stream. */
#pragma once

#include "format/recording/layout.h"
#include "report/reports.h"

/* A zeroed writer has written nothing yet. */
struct recording_writer {
	FILE *out;     /* of the current call */
	u32 nr_values; /* 0 until the file has been started */
	u32 nr_rows[NR_TABLES];
	size_t nr_replaced;
	size_t nr_named;
	u64 statistics[NR_STATS];
	struct timeline_reader samples;
	size_t nr_readings;
	sample_guesses guesses;
	byte_list chunk;
	byte_list section;
	byte_list columns[NR_SAMPLE_COLUMNS];
	u32 nr_zeroes[NR_SAMPLE_COLUMNS]; /* cells that follow each column, and are not in it yet */
};

void recording_writer_deinit(struct recording_writer *writer);

/* Appends what is new in @profile, in whole chunks. With @is_last, marks the recording as whole. */
void recording_append(struct recording_writer *writer, FILE *out, const struct profile *profile,
		      bool is_last);

/* Writes a whole recording at once. The view does not apply. */
report_writer write_recording;

/* To be called when the profile's timeline has been emptied. */
static inline void recording_rewind_samples(struct recording_writer *writer)
{
	writer->samples = (struct timeline_reader){};
	writer->nr_readings = 0;
}
