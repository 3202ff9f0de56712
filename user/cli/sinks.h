/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Where the profile of a run goes. A recording is appended to as the run goes on; any other format
 * is written at its end, or with --rotate, at the end of each period. What a sink cannot take
 * is rescued to a file of its own.
 */
#pragma once

#include "cli/options/options.h"
#include "format/recording/writer.h"
#include "output/growing_file.h"
#include "output/output.h"
#include "record/recorder.h"

struct sink {
	struct output output;
	time_t date;	   /* that names the one in --output-dir; 0 for any other */
	char *chosen_path; /* its name, if that is one of our own choosing */
	char *saved_to;	   /* where it was rescued, or NULL */
	u64 nr_written;	   /* the samples of the run that it has taken, in all periods */
	bool has_failed;

	/* A recording goes to @stream if the output is one, and otherwise to @file. */
	struct recording_writer writer;
	FILE *stream;
	struct growing_file file;
};

struct sinks {
	const struct options *options;
	struct recorder *recorder;
	struct view view; /* that of the options, with the spellings of the period in hand */
	VEC(struct sink) all;
	u64 append_time;
	u64 rotate_time;
	u64 nr_rotated;	    /* the samples in the files of earlier periods */
	bool drops_samples; /* from the profile, once they have been appended */
	bool has_failed;    /* an output is not where it was asked for */
	bool must_stop;
};

/* Checks the paths, and changes no file. Call sinks_deinit() even if this fails. */
int sinks_init(struct sinks *sinks, const struct options *options, struct error *error);
void sinks_deinit(struct sinks *sinks);

bool any_sink(const struct sinks *sinks, bool (*is)(const struct output *));

/*
 * These are for once the target runs, after each batch of samples, and at the end. They print their
 * errors, and set has_failed.
 */
void sinks_start(struct sinks *sinks, struct recorder *recorder);
void sinks_keep_up(struct sinks *sinks);
void sinks_finish(struct sinks *sinks, bool interrupted);

/* For the closing line, what became of the outputs that failed; or "". To be freed. */
char *sinks_describe_failures(const struct sinks *sinks);
