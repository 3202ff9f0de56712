/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Where the profile of a run goes. A recording is appended to as the run goes on; any other format
 * is written at its end, or with --rotate, at the end of each period.
 */
#pragma once

#include "cli/options.h"
#include "cli/output.h"
#include "profile/recording_writer.h"
#include "record/recorder.h"

struct sink {
	struct output output;
	char *dated_path; /* for the one in --output-dir */
	FILE *stream;	  /* of a recording */
	struct recording_writer writer;
	bool has_failed;
};

struct sinks {
	const struct options *options;
	struct recorder *recorder;
	VEC(struct sink) all;
	u64 append_time;
	u64 rotate_time;
	bool drops_samples; /* from the profile, once they have been appended */
	bool has_failed;
	char *saved_to; /* what a sink could not take, or NULL */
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
