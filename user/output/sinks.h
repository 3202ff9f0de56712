/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * All the sinks of one run. A sink that fails ends the run, and its profile is then rescued to a
 * file of its own. The other sinks are written as usual.
 */
#pragma once

#include "output/sink.h"

/* Set the first four members, zero the rest, and add sinks to @all. */
struct sinks {
	struct profile *profile;
	struct view view;		       /* its spelling of paths is ours to free */
	const u64 *nr_samples;		       /* counts the samples of the whole run */
	void (*tell)(const char *format, ...); /* gives the user the message of a failure */

	VEC(struct sink) all;
	bool has_failed; /* a profile is not where it was asked for */
	bool must_stop;
};

void sinks_deinit(struct sinks *sinks);

bool any_sink(const struct sinks *sinks, bool (*is)(const struct output *));

/* Appends the new samples to each recording, and then drops them unless another sink needs them. */
void sinks_append(struct sinks *sinks);

/*
 * Rotation, for a run whose only sink is a folder. The first call completes the current file. If it
 * returns true, empty the profile and make the second. If not, the period lasts until the run ends.
 */
bool sinks_end_period(struct sinks *sinks);
void sinks_start_period(struct sinks *sinks);

/* Completes or rescues every sink. @interrupted says that a signal has ended the run. */
void sinks_finish(struct sinks *sinks, bool interrupted);

/* What became of the sinks that failed, for the closing line; or "". The caller frees it. */
char *sinks_describe_failures(const struct sinks *sinks);
