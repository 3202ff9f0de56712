// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/sweeper.h"

#include <bpf/bpf.h>
#include <semaphore.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "process/priority.h"
#include "source/bpf/remote_walk.h"

/* A long wait must be met by a sweep before it ends, or else it has no stack. */
#define MIN_INTERVAL (20 * NSEC_PER_MSEC)
#define MIN_AGE (5 * NSEC_PER_MSEC) /* a younger wait is likely to end while its stack is read */
#define MAX_CPU_SHARE 50	    /* the pause after a sweep is this many times its CPU time */

struct sweeper {
	struct program *program;
	struct ring_reader *ring_reader;
	pthread_t thread;
	sem_t stop; /* posted to ask for the last sweep */
	u64 watchdog;
	struct remote_walk walk;
};

/* The iterator goes on only as far as is read from its descriptor. There may be one at a time. */
static int start_sweep(struct program *program, struct sweep_orders orders)
{
	int fd = bpf_iter_create(program->sweep_fd);

	if (fd < 0)
		log_warning_once("cannot list the threads: %s; waits will be missing",
				 strerror(errno));
	program->globals->sweep = orders;
	return fd;
}

/* The kernel takes a break after every million threads. */
static bool read_sweep(int fd, void *buffer, size_t size)
{
	ssize_t count;

	do
		count = read(fd, buffer, size);
	while (count < 0 && errno == EAGAIN);
	return count == (ssize_t)size;
}

/* BPF goes no further than is read, so each wait is claimed just before its stack is taken. */
static void sweep(struct sweeper *sweeper, struct sweep_orders orders)
{
	u64 words[WORDS(struct swept_thread) + MAX_KERNEL_FRAMES];
	int fd __close = start_sweep(sweeper->program, orders);

	sweeper->walk.last_pid = 0;
	while (read_sweep(fd, words, sizeof(words))) {
		remote_walk_thread(&sweeper->walk, (const struct swept_thread *)words);
		while (!ring_reader_add(sweeper->ring_reader, &sweeper->walk.output))
			nanosleep(&(struct timespec){ .tv_nsec = NSEC_PER_MSEC / 10 }, NULL);
	}
}

static void *sweeper_thread(void *context)
{
	struct sweeper *sweeper = context;
	bool is_last = false;

	sweep(sweeper, (struct sweep_orders){});
	ring_reader_hurry(sweeper->ring_reader);
	for (u64 cost = 0; !is_last;) {
		struct timespec next =
			monotonic_deadline(now_ns() + max(cost * MAX_CPU_SHARE, MIN_INTERVAL));

		is_last = !sem_clockwait(&sweeper->stop, CLOCK_MONOTONIC, &next);
		cost = clock_ns(CLOCK_THREAD_CPUTIME_ID);
		if (read_once(sweeper->program->globals->sweep.is_wanted))
			sweep(sweeper, (struct sweep_orders){ .min_age = is_last ? 0 : MIN_AGE });
		cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cost;
	}
	return NULL;
}

/*
 * A wait that began before the run gets a stack only if the sweep after this one finds it. So the
 * thread inherits a raised priority: on a busy machine it would have to wait for a CPU before it
 * could raise its own.
 */
static int start(struct sweeper *sweeper)
{
	int nice = getpriority(PRIO_PROCESS, gettid()), errnum;

	raise_thread_priority();
	sweep(sweeper, (struct sweep_orders){ .is_first = true });
	errnum = pthread_create(&sweeper->thread, NULL, sweeper_thread, sweeper);
	setpriority(PRIO_PROCESS, gettid(), nice);
	return errnum;
}

struct sweeper *sweeper_new(struct program *program, struct ring_reader *ring_reader,
			    struct error *error)
{
	struct sweeper *sweeper = xcalloc(1, sizeof(*sweeper));

	*sweeper = (struct sweeper){
		.program = program,
		.ring_reader = ring_reader,
		.walk = { .program = program, .memory.watchdog = &sweeper->watchdog },
	};
	sem_init(&sweeper->stop, 0, 0);
	errno = start(sweeper);
	if (!errno)
		return sweeper;
	error_from_errno(error, "cannot start a thread");
	free(sweeper);
	return NULL;
}

bool sweeper_stop(struct sweeper *sweeper)
{
	struct timespec deadline = monotonic_deadline(now_ns() + NSEC_PER_MSEC);
	bool has_ended;

	sem_post(&sweeper->stop);
	has_ended = !pthread_clockjoin_np(sweeper->thread, NULL, CLOCK_MONOTONIC, &deadline);
	if (!has_ended && !memory_abandon_reader(&sweeper->walk.memory))
		return false;
	sweep(sweeper, (struct sweep_orders){ .is_last = true });
	if (!has_ended)
		return true; /* the thread may still use its watchdog */
	remote_walk_deinit(&sweeper->walk);
	free(sweeper);
	return true;
}
