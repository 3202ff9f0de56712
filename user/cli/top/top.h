/* SPDX-License-Identifier: BSD-2-Clause */
/* The live table of `bpfprof top`. Without a terminal, it prints one table after another. */
#pragma once

#include "cli/command.h"
#include "record/recorder.h"
#include "report/view.h"

struct live;

/*
 * Call this before @recorder and @command are set up, as it blocks signals and may replace standard
 * input. Neither is used before live_update(). Returns NULL on failure.
 */
struct live *live_new(const struct view *view, bool is_json, struct recorder *recorder,
		      const struct command *command, struct error *error);
void live_free(struct live *live);

/* A descriptor that is readable when a key or a signal is pending, or -1 without a terminal. */
int live_fd(const struct live *live);

/*
 * Call this when live_fd() is readable, and five times a second. Returns false if the user has
 * quit, or standard output can no longer be written.
 */
bool live_update(struct live *live);

/* Call this after the recorder has stopped. Restores the terminal, and prints a last table. */
int live_finish(struct live *live, struct error *error);
