/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A sink is a place that receives the profile of a run: a stream, a file, or a folder with one file
 * for each period. The format decides the bytes, and the sink's type decides where they go.
 *
 * A recording is appended to while the run goes on. Any other format is written once, when the run
 * or the period ends.
 */
#pragma once

#include "format/recording/writer.h"
#include "output/growing_file.h"
#include "output/output.h"

/* Returned when the recording is safe, but not where it was asked for. The error says where. */
#define SINK_MOVED 1

struct sink;

/* Each operation returns 0, SINK_MOVED or a negative errno. */
struct sink_type {
	/* Stores the whole profile, as far as it is known. */
	int (*put)(struct sink *sink, const struct report *report, struct error *error);
	/* Adds the new samples to a recording. With @is_last, it also ends the recording. */
	int (*append)(struct sink *sink, const struct report *report, bool is_last,
		      struct error *error);
	/* Stores a recording again, after its file was removed. Only for sinks with a file. */
	int (*restore)(struct sink *sink, const struct report *report, struct error *error);
};

struct sink {
	const struct sink_type *type;
	struct output output;
	const char *folder; /* NULL unless the sink is a folder */
	time_t date;	    /* names the current file in @folder */
	char *chosen_path;  /* the output's name, if we chose that name */
	char *saved_to;	    /* the file that the profile was rescued to, or NULL */
	u64 nr_written;	    /* the run's samples that are stored, in all periods */
	u64 nr_rotated;	    /* those of them that are in the files of earlier periods */
	bool has_failed;

	/* A recording goes to @stream if the output is a stream, and otherwise to @file. */
	struct recording_writer writer;
	FILE *stream;
	struct growing_file file;
};

/*
 * Both check that the place can be written, and change no existing file. @format is for a path
 * whose ending names none. Call sink_deinit() even if they fail.
 */
int sink_init_path(struct sink *sink, const char *path, const struct format *format,
		   struct error *error);
int sink_init_folder(struct sink *sink, const char *folder, const struct format *format,
		     struct error *error);
void sink_deinit(struct sink *sink);

/* Makes a folder go on in a new file, which is named after @date. */
void sink_start_period(struct sink *sink, time_t date);

/*
 * Saves the profile of a sink that has failed to a new file, and sets @saved_to. @lacks_samples
 * says that samples were dropped from the profile's timeline once they had been appended.
 */
bool sink_rescue(struct sink *sink, struct report report, bool lacks_samples);

/* Queues the new samples in the sink's file, without writing them. */
void sink_queue(struct sink *sink, const struct profile *profile, bool is_last);

static inline bool sink_is_recording(const struct sink *sink)
{
	return sink->output.format == &recording_format;
}
