/* SPDX-License-Identifier: BSD-2-Clause */
/* The messages on standard error at the start of a run, during it and at its end. */
#pragma once

#include "cli/command.h"
#include "record/recorder.h"
#include "report/view.h"

/* These return strings such as "process 12" and "at 99 Hz", which the caller frees. */
char *describe_target(const struct target *target, const struct command *command);
char *describe_rate(const struct record_options *options);

void say_opening(const struct target *target, const struct command *command);
void say_progress(const struct record_stats *stats);

/* The five hottest functions. @is_last_period says that @profile is not of the whole run. */
void say_hottest(const struct profile *profile, const struct view *view, bool is_last_period);

/*
 * @failures says what became of outputs that failed, and is appended to the line. It may be NULL.
 */
void say_closing(const struct record_stats *stats, const char *failures);
