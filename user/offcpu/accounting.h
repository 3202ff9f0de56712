/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Off-CPU accounting: turns the samples and clock notes of each thread into weights of time. A wait
 * that was not subsampled gets its exact length. The subsampled waits share the rest of the
 * thread's time off the CPU, and the on-CPU samples share its time on the CPU. No thread gets
 * another thread's time.
 */
#pragma once

#include "base/u64map.h"
#include "bpf/abi/waits.h"
#include "offcpu/time_pool.h"
#include "profile/state.h"
#include "source/options.h"

/* A sample after symbolization. Its stack does not have the state's frame yet. */
struct named_sample {
	u32 thread;
	u32 stack;
	u32 labels;
	bool resumed;
};

enum time_pool_kind {
	POOL_RUNNING,
	POOL_WAITING,
	NR_POOLS,
};

struct accounting {
	const struct record_options *options;
	struct profile *profile;
	const u64 *start_time; /* of the profile */
	struct u64map by_clock;
	bool has_lost; /* samples were lost, and it is not known from which threads */
	u64 nr_unread; /* long waits that have no stack */
};

void accounting_deinit(struct accounting *accounting);

enum thread_state wait_thread_state(enum wait_state state);

/* Whether a RECORD_SWEPT was taken while its wait still lasted, and so is wanted. */
bool accounting_expect(const struct accounting *accounting, const struct sample *swept);

/* Also takes a RECORD_THREAD, RECORD_SKIPPED or RECORD_EXEC. */
void accounting_add_sample(struct accounting *accounting, const struct sample *sample,
			   struct named_sample named);
void accounting_add_note(struct accounting *accounting, const struct clock_note *note);

enum settling {
	SETTLE_ROUND,  /* a young thread, which may turn out brief, holds its sample back */
	SETTLE_PERIOD, /* only a little time may stay owed */
	SETTLE_RUN,
};

/*
 * Adds the time that is known to the profile. Every record from before @time must have been added.
 */
void accounting_settle(struct accounting *accounting, u64 time, enum settling settling);

/*
 * Copies the rows that the threads' time pools and open waits refer to into the profile @to, and
 * continues there. Call it after SETTLE_PERIOD, before the old profile is emptied.
 */
void accounting_move(struct accounting *accounting, struct profile *to);
