/* SPDX-License-Identifier: BSD-2-Clause */
/* The colours of a flame graph, which the HTML page and the SVG share. */
#pragma once

#include "profile/state.h"

/* A shade is an enum frame_kind, or SHADE_TASK for a process, a thread and the root. */
#define SHADE_TASK NR_FRAME_KINDS
#define NR_SHADES (SHADE_TASK + 1)

#define PALETTE_INK "#16181d" /* of text on any shade */

struct shade {
	const char *name;
	const char *colour;
};

extern const struct shade palette[NR_SHADES];

/* The colours of thread states on the timeline. */
extern const char *const state_colours[NR_STATES];

/* How much of a frame's label is drawn: the colour stands for a suffix such as "_[k]". */
size_t drawn_length(const char *label, u32 shade);
