// SPDX-License-Identifier: BSD-2-Clause
#include "offcpu/sweeper.h"

#include <bpf/bpf.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "offcpu/lock_queue.h"
#include "offcpu/remote_walk.h"
#include "process/page_map.h"

#define MIN_INTERVAL (20 * NSEC_PER_MSEC)
#define MIN_AGE (5 * NSEC_PER_MSEC) /* a younger wait is likely to end as its stack is read */
#define MAX_CPU_SHARE 50	    /* a sweep is followed by a pause so many times as long */
#define STUCK_TIME NSEC_PER_SEC

struct sweeper {
	struct program *program;
	struct ring_reader *ring_reader;
	pthread_t thread;
	struct remote_walk walk;
	u32 pid; /* of the thread in hand */
	int memory_fd;
	struct page_map pages;

	/* The thread holds this, except while it waits. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	u64 reading_since; /* 0 unless it waits for the target */
	bool is_finishing;
	bool has_ended;
	bool is_abandoned; /* all that it points to may be gone */
};

static void let_go(struct sweeper *sweeper)
{
	sweeper->reading_since = now_ns();
	pthread_mutex_unlock(&sweeper->lock);
}

static void take_hold(struct sweeper *sweeper)
{
	pthread_mutex_lock(&sweeper->lock);
	sweeper->reading_since = 0;
	if (sweeper->is_abandoned)
		pthread_exit(NULL);
}

static void wait_until(struct sweeper *sweeper, u64 time)
{
	struct timespec deadline = monotonic_deadline(time);

	pthread_cond_clockwait(&sweeper->changed, &sweeper->lock, CLOCK_MONOTONIC, &deadline);
}

/* Unlike process_vm_readv(), this does not wait for a page that the process itself supplies. */
static bool read_memory(void *context, void *buffer, size_t size, u64 address)
{
	struct sweeper *sweeper = context;
	ssize_t count;

	let_go(sweeper);
	count = pread(sweeper->memory_fd, buffer, size, (off_t)address);
	take_hold(sweeper);
	return count == (ssize_t)size;
}

static bool has_page(void *context, u64 address)
{
	struct sweeper *sweeper = context;
	bool is_there;

	let_go(sweeper);
	is_there = page_map_has(&sweeper->pages, address);
	take_hold(sweeper);
	return is_there;
}

static u64 watch_lock(void *context, const struct sample *sample, const struct user_thread *thread)
{
	struct sweeper *sweeper = context;

	return lock_queue_watch(sweeper->program, sample, thread);
}

/* By the thread, since the leader may have ended. */
static void open_thread(struct sweeper *sweeper, const struct sample *sample)
{
	int fd, errnum;

	let_go(sweeper);
	page_map_init(&sweeper->pages, sample->tid);
	fd = open_memory(sample->tid);
	errnum = errno;
	take_hold(sweeper);
	sweeper->memory_fd = fd;
	if (fd < 0 && errnum != ENOENT && errnum != ESRCH)
		log_warning_once(
			"cannot read the memory of process %u: %s; long waits may have truncated stacks",
			sample->pid, strerror(errnum));
}

static void take_sample(struct sweeper *sweeper, const struct swept_thread *swept)
{
	const struct sample *sample = &swept->sample;
	struct process_runtimes runtimes;
	bool has_runtimes =
		!bpf_map_lookup_elem(sweeper->program->runtimes_fd, &sample->pid, &runtimes);

	sweeper->pid = sample->pid;
	if (sample->end != WALK_NO_STACK)
		open_thread(sweeper, sample);
	remote_walk_thread(&sweeper->walk, swept, has_runtimes ? &runtimes : NULL);
	close_fd(&sweeper->memory_fd);
	page_map_deinit(&sweeper->pages);
	while (!ring_reader_add(sweeper->ring_reader, &sweeper->walk.output))
		wait_until(sweeper, now_ns() + NSEC_PER_MSEC / 10);
}

/* BPF goes no further than is read, so each wait is claimed just before its stack is taken. */
static void sweep(struct sweeper *sweeper, u64 min_age)
{
	u64 words[WORDS(struct swept_thread) + MAX_KERNEL_FRAMES];
	int fd __close =
		program_start_sweep(sweeper->program, (struct sweep_orders){ .min_age = min_age });

	sweeper->walk.last_pid = 0;
	while (program_read_sweep(fd, words, sizeof(words)))
		take_sample(sweeper, (const struct swept_thread *)words);
}

/* One that lists nothing. */
static void sweep_clocks(struct program *program, struct sweep_orders orders)
{
	int fd __close = program_start_sweep(program, orders);
	u64 word;

	program_read_sweep(fd, &word, sizeof(word));
}

static void *sweeper_thread(void *context)
{
	struct sweeper *sweeper = context;
	const struct globals *globals = sweeper->program->globals;
	bool is_last = false;

	pthread_mutex_lock(&sweeper->lock);
	sweep(sweeper, 0);
	ring_reader_hurry(sweeper->ring_reader);
	for (u64 cost = 0, next; !is_last;) {
		next = now_ns() + max(cost * MAX_CPU_SHARE, MIN_INTERVAL);
		while (!sweeper->is_finishing && now_ns() < next)
			wait_until(sweeper, next);
		is_last = sweeper->is_finishing;
		cost = clock_ns(CLOCK_THREAD_CPUTIME_ID);
		if (read_once(globals->sweep.is_wanted))
			sweep(sweeper, is_last ? 0 : MIN_AGE);
		cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cost;
	}
	sweeper->has_ended = true;
	pthread_cond_broadcast(&sweeper->changed);
	pthread_mutex_unlock(&sweeper->lock);
	return NULL;
}

/*
 * A wait that began before the run has a stack only if the second sweep meets it. So the thread is
 * born with its priority: on a busy machine it would wait for a turn in which to raise that.
 */
static int start(struct sweeper *sweeper)
{
	int nice = getpriority(PRIO_PROCESS, gettid()), errnum;

	raise_thread_priority();
	sweep_clocks(sweeper->program, (struct sweep_orders){ .is_first = true });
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
		.walk = { .settings = program->settings,
			  .globals = program->globals,
			  .read = read_memory,
			  .has_page = has_page,
			  .watch_lock = watch_lock,
			  .context = sweeper },
		.memory_fd = -1,
		.pages.fd = -1,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	errno = start(sweeper);
	if (!errno)
		return sweeper;
	error_from_errno(error, "cannot start a thread");
	free(sweeper);
	return NULL;
}

void sweeper_finish(struct sweeper *sweeper)
{
	pthread_mutex_lock(&sweeper->lock);
	sweeper->is_finishing = true;
	pthread_cond_broadcast(&sweeper->changed);
	pthread_mutex_unlock(&sweeper->lock);
}

bool sweeper_has_ended(struct sweeper *sweeper)
{
	bool has_ended;

	pthread_mutex_lock(&sweeper->lock);
	if (!sweeper->has_ended)
		wait_until(sweeper, now_ns() + NSEC_PER_MSEC);
	has_ended = sweeper->has_ended ||
		    (sweeper->reading_since && now_ns() - sweeper->reading_since > STUCK_TIME);
	sweeper->is_abandoned = has_ended && !sweeper->has_ended;
	if (sweeper->is_abandoned)
		log_warning(
			"the memory of process %u cannot be read, as it is stuck in the kernel; "
			"long waits may lack their stacks",
			sweeper->pid);
	pthread_mutex_unlock(&sweeper->lock);
	return has_ended;
}

void sweeper_free(struct sweeper *sweeper)
{
	if (!sweeper)
		return;
	sweep_clocks(sweeper->program, (struct sweep_orders){ .is_last = true });
	if (sweeper->is_abandoned)
		return;
	pthread_join(sweeper->thread, NULL);
	remote_walk_deinit(&sweeper->walk);
	free(sweeper);
}
