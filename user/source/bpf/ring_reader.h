/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The thread that keeps the kernel's ring buffers empty. It copies records and opens files, and
 * does nothing slow, so that neither a sample nor a short-lived file is lost while the main thread
 * builds an unwind table. It hands over what it has gathered in batches.
 */
#pragma once

#include "source/bpf/mmap_filter.h"
#include "source/bpf/ring.h"
#include "source/sideband.h"

struct ring_reader {
	struct source *source;
	struct perf_events cpus;
	struct ring ring;
	struct mmap_filter *mmap_filter;
	int epoll_fd;
	int hurry_fd;
	bool running;
	bool is_stopping;
	pthread_t thread;
	u64 hotplug_time;    /* of the last check */
	u32 nr_idle_wakeups; /* by records of other processes, since the last drain */

	pthread_mutex_t gathering_lock; /* for @gathering and @ring; taken before @lock */
	struct batch gathering;
	pthread_mutex_t lock; /* for @ready and @cpus */
	struct batch ready;
};

/* Starts the thread, which at first gets side-band records only. */
int ring_reader_init(struct ring_reader *reader, struct source *source, struct program *program,
		     struct mmap_filter *mmap_filter, struct error *error);
/* A thread that is running must have been stopped. */
void ring_reader_deinit(struct ring_reader *reader);

void ring_reader_start_sampling(struct ring_reader *reader);

/* Stops sampling, and ends the thread after a last look at the buffers. */
void ring_reader_stop(struct ring_reader *reader);

/*
 * Appends the records of @batch behind all that BPF has sent so far. Any thread may call it.
 * Returns false if there is no room yet, and the caller must try again.
 */
bool ring_reader_add(struct ring_reader *reader, struct batch *batch);

/* Asks the thread to make a batch now. */
void ring_reader_hurry(struct ring_reader *reader);

/* Adds what is ready to the end of @batch. */
void ring_reader_take(struct ring_reader *reader, struct batch *batch);
