/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An account for each thread's clock, through which samples go into a profile of waits. A wait that
 * stands for itself alone gets its exact time. The other waits share the rest of the thread's time
 * off the CPU, and the samples on the CPU its time there. No thread is given another's time.
 */
#pragma once

#include "base/u64map.h"
#include "bpf/abi/waits.h"
#include "offcpu/time_pool.h"
#include "profile/state.h"
#include "source/options.h"

/* A sample as it has been named. Its stack does not have its state yet. */
struct named_sample {
	u32 thread;
	u32 stack;
	u32 fiber;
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
	bool has_lost; /* any sample, without a trace of whose it was */
	u64 nr_unread; /* long waits that have no stack */
};

void accounting_deinit(struct accounting *accounting);

enum thread_state wait_thread_state(enum wait_state state);

/* Whether a RECORD_SWEPT was taken while its wait lasted. */
bool accounting_expect(const struct accounting *accounting, const struct sample *swept);

/* Takes a RECORD_THREAD, RECORD_SKIPPED or RECORD_EXEC too. */
void accounting_add_sample(struct accounting *accounting, const struct sample *sample,
			   struct named_sample named);
void accounting_add_note(struct accounting *accounting, const struct clock_note *note);

enum settling {
	SETTLE_ROUND,  /* a thread that may yet turn out brief keeps its sample */
	SETTLE_PERIOD, /* only a little time may stay owed */
	SETTLE_RUN,
};

/* Gives the profile what is known. Every record from before @time has been added. */
void accounting_settle(struct accounting *accounting, u64 time, enum settling settling);

/* For a profile that is about to be emptied, after SETTLE_PERIOD: makes the accounts refer to
 * another. */
void accounting_move(struct accounting *accounting, struct profile *to);
