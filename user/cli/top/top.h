/* SPDX-License-Identifier: BSD-2-Clause */
/* The table that `bpfprof top` keeps up to date; or off a terminal, one table after another. */
#pragma once

#include "cli/command.h"
#include "record/recorder.h"
#include "report/view.h"

struct live;

/*
 * Call it before @recorder and @command are set up, as it blocks signals and may take standard
 * input. They are first used by live_update(). Returns NULL on failure.
 */
struct live *live_new(const struct view *view, struct recorder *recorder,
		      const struct command *command, struct error *error);
void live_free(struct live *live);

/* Readable when there is a key, or the like; or -1. */
int live_fd(const struct live *live);

/* Call it then, and five times a second. Returns false if the user or the reader has had enough. */
bool live_update(struct live *live);

/* Once the recorder has stopped. Gives the terminal back, and leaves a last table there. */
int live_finish(struct live *live, struct error *error);
