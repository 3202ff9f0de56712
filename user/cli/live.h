/* SPDX-License-Identifier: BSD-2-Clause */
/* The table that `bpfprof top` keeps up to date. */
#pragma once

#include "record/recorder.h"
#include "report/view.h"

struct live;

struct live *live_start(const struct view *view);

/* What keys are read from, or -1. */
int live_fd(const struct live *live);

/* Called five times a second, and when there is a key. Returns false if the user has had enough. */
bool live_update(struct live *live, struct recorder *recorder);

/* Once the recorder has stopped. Gives the terminal back, and frees @live. */
void live_finish(struct live *live, struct recorder *recorder);
