/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The label that says which fiber of its thread a sample ran in. Fibers are numbered in the order
 * in which a run meets them, so that no address is stored. The fiber is the last label of its set.
 */
#pragma once

#include "profile/profile.h"

#define FIBER_KEY "fiber"
#define NO_FIBER 0
#define ROOT_FIBER 1 /* the fiber that a thread starts with */

static inline u32 labels_fiber(const struct profile *profile, u32 labels)
{
	const struct label_set *label =
		labels ? profile_find_label(profile, labels, FIBER_KEY) : NULL;

	return label ? label->number : NO_FIBER;
}

/* Whether @sample, which ran in @fiber, shows that its thread has more than one fiber. */
static inline bool shows_fiber_switch(const struct timed_sample *sample, u32 fiber)
{
	return fiber > ROOT_FIBER || sample->resumed;
}
