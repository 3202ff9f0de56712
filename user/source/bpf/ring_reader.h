/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The thread that keeps the kernel's buffers empty. It copies records and opens files, and does
 * nothing slow, so that neither a sample nor a short-lived file is lost while the main thread
 * builds a table. What it has gathered is handed over in batches.
 */
#pragma once

#include "source/bpf/program.h"
#include "source/source.h"

struct ring_reader {
	struct source *source;
	struct program *program;
	struct perf_events cpus;
	struct ring_buffer *ring;
	int epoll_fd;
	int stop_fd;
	int hurry_fd;
	bool running;
	pthread_t thread;
	u64 hotplug_time;    /* of the last check */
	u32 nr_idle_wakeups; /* since the last drain, by records of other processes */

	pthread_mutex_t gathering_lock; /* for that and @ring; taken before @lock */
	struct batch gathering;
	pthread_mutex_t lock; /* for @ready and @cpus */
	struct batch ready;
};

/* Starts the thread, with side-band records only. */
int ring_reader_init(struct ring_reader *reader, struct source *source, struct program *program,
		     struct error *error);
void ring_reader_deinit(struct ring_reader *reader);

void ring_reader_start_sampling(struct ring_reader *reader);

/* Stops sampling, and ends the thread after a last look at the buffers. */
void ring_reader_stop(struct ring_reader *reader);

/*
 * Moves the records of @batch in behind all that BPF has sent so far, from any thread. Returns
 * false if that has to wait.
 */
bool ring_reader_add(struct ring_reader *reader, struct batch *batch);

/* Has a batch made now. */
void ring_reader_hurry(struct ring_reader *reader);

/* Adds what is ready to the end of @batch. */
void ring_reader_take(struct ring_reader *reader, struct batch *batch);
