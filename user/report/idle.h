/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The waits of threads that slept through the whole run, as a pool's spare workers do. They would
 * fill the first rows of every wall-clock table, so tables sum them apart.
 */
#pragma once

#include "profile/profile.h"

/*
 * By site of @profile, whether it is a single sleep that took nearly all of the @duration in
 * microseconds. Folded text does not tell. The caller frees the array.
 */
bool *find_long_sleeps(const struct profile *profile, u64 duration);

/* Clears @is_idle if no other thread is left, as in a process that hangs. */
void keep_lone_sleepers(const struct profile *profile, u64 duration, bool *is_idle);

/* Both of the above, for the profile's own duration. */
bool *find_idle_sites(const struct profile *profile);

/*
 * The IDs of the threads that have no long sleep, for the @awake_threads of a time range of
 * @profile. One wait may fill such a range, and is then the stall that the reader came to see.
 */
struct u64map find_awake_threads(const struct profile *profile);
