// SPDX-License-Identifier: BSD-2-Clause
#include "source/rss_poller.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "process/priority.h"

#define PROCESS_INTERVAL (10 * NSEC_PER_MSEC)
#define CGROUP_INTERVAL (100 * NSEC_PER_MSEC)
#define MACHINE_INTERVAL NSEC_PER_SEC

#define MEMORY_NICE (-10)
#define MAX_CPU_PERCENT 2     /* past this, the default interval is lengthened */
#define ROUNDS_PER_SCAN 10ULL /* between scans of /proc, which are also a second apart */

struct watched {
	struct memory_change last;
	/* Its statm file, or -1. That stays bound to the process, even if the ID is reused. */
	int fd;
	u64 code_pages;
	bool has_memory; /* it is not a kernel thread, and has not ended */
	bool is_listed;
};

struct statm {
	u64 pages;
	u64 resident_pages;
	u64 code_pages;
};

static int open_statm(u32 pid, u32 tid)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%u/task/%u/statm", pid, tid);
	return open(path, O_RDONLY | O_CLOEXEC);
}

static bool read_statm(int fd, struct statm *statm)
{
	char text[160], *rest = text;
	ssize_t length = pread(fd, text, sizeof(text) - 1, 0);
	u64 fields[4];

	text[max(length, 0)] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strtoull(rest, &rest, 10);
	*statm = (struct statm){ fields[0], fields[1], fields[3] };
	return statm->pages;
}

/* A process whose main thread has exited shows its memory only through the others. */
static int open_and_read(u32 pid, struct statm *statm)
{
	int fd = open_statm(pid, pid);
	id_list tids = {};
	bool has_read = fd >= 0 && read_statm(fd, statm);

	if (fd >= 0 && !has_read)
		procfs_list_threads(pid, &tids);
	for (size_t i = 0; i < tids.count && !has_read; i++) {
		close_fd(&fd);
		fd = open_statm(pid, tids.items[i]);
		has_read = read_statm(fd, statm);
	}
	vec_deinit(&tids);
	if (!has_read)
		close_fd(&fd);
	return fd;
}

static void release_fd(struct rss_poller *poller, struct watched *process)
{
	poller->spare_fds += process->fd >= 0;
	close_fd(&process->fd);
}

/* All zero if the process has no memory, or has left the target. */
static struct statm measure(struct rss_poller *poller, struct watched *process)
{
	bool is_target = source_is_target(poller->source, process->last.pid);
	struct statm statm = {};
	int fd __close = -1;

	if (is_target && process->fd >= 0 && read_statm(process->fd, &statm))
		return statm;
	release_fd(poller, process);
	if (is_target)
		fd = open_and_read(process->last.pid, &statm);
	if (fd >= 0 && poller->spare_fds) {
		poller->spare_fds--;
		process->fd = take_fd(&fd);
	}
	return statm;
}

static void read_name(struct memory_change *change)
{
	char name[sizeof(change->name) + 1];
	ssize_t length = read_text(name, sizeof(name), "/proc/%u/comm", change->pid);

	if (length > 0)
		snprintf(change->name, sizeof(change->name), "%.*s", (int)length - 1, name);
}

static void read_process(struct rss_poller *poller, struct watched *process, u64 time,
			 change_list *changes)
{
	struct statm statm = measure(poller, process);
	u64 bytes = statm.resident_pages * getpagesize();

	/* An exec sets the size of the code after it has set the name. */
	if (statm.pages && statm.code_pages != process->code_pages)
		read_name(&process->last);
	process->code_pages = statm.code_pages;
	process->has_memory = statm.pages;
	if (bytes == process->last.bytes)
		return;
	process->last.time = time;
	process->last.bytes = bytes;
	vec_push(changes, process->last);
}

static struct watched *find_or_add(struct rss_poller *poller, u32 pid)
{
	struct u64map_slot *slot = u64map_insert(&poller->processes, pid);
	struct watched *process = slot->pointer;

	if (!process) {
		process = slot->pointer = xmalloc(sizeof(*process));
		*process = (struct watched){ .last.pid = pid, .fd = -1, .has_memory = true };
	}
	return process;
}

static void forget_ended(struct rss_poller *poller)
{
	id_list ended = {};

	u64map_for_each(slot, &poller->processes) {
		struct watched *process = slot->pointer;

		if (!process->is_listed && !process->has_memory)
			vec_push(&ended, slot->key);
		process->is_listed = false;
	}
	vec_for_each(pid, &ended) {
		free(u64map_get_pointer(&poller->processes, *pid));
		u64map_remove(&poller->processes, *pid);
	}
	vec_deinit(&ended);
}

/*
 * Finds the processes that no event announced: those older than the run, moved into the cgroup, or
 * whose events were lost.
 */
static void scan(struct rss_poller *poller)
{
	u32 before_exec = read_once(*poller->source->launched_pid);
	id_list pids = {};

	procfs_list_processes(&pids);
	vec_for_each(pid, &pids)
		if (*pid != before_exec && source_is_target(poller->source, *pid))
			find_or_add(poller, *pid)->is_listed = true;
	vec_deinit(&pids);
	forget_ended(poller);
}

static void take_arrivals(struct rss_poller *poller)
{
	id_list pids;

	pthread_mutex_lock(&poller->lock);
	pids = poller->arrivals;
	poller->arrivals = (id_list){};
	pthread_mutex_unlock(&poller->lock);

	vec_for_each(pid, &pids) {
		struct watched *process = find_or_add(poller, *pid);

		process->has_memory = true;
		process->code_pages = 0;
	}
	vec_deinit(&pids);
}

/* All readings of a round get the same time, so that they can be summed. */
static void read_all(struct rss_poller *poller)
{
	u64 time = now_ns();
	change_list changes = {};

	take_arrivals(poller);
	if (time >= poller->scan_time) {
		scan(poller);
		poller->scan_time = time + max(ROUNDS_PER_SCAN * poller->interval, NSEC_PER_SEC);
	}
	u64map_for_each(slot, &poller->processes)
		if (((struct watched *)slot->pointer)->has_memory)
			read_process(poller, slot->pointer, time, &changes);

	pthread_mutex_lock(&poller->lock);
	vec_append(&poller->changes, changes.items, changes.count);
	pthread_mutex_unlock(&poller->lock);
	vec_deinit(&changes);
}

/* Once a second, fits the interval to what the rounds have cost. */
static void review_cost(struct rss_poller *poller)
{
	u64 now = now_ns(), budget = (now - poller->review_time) * MAX_CPU_PERCENT / 100;
	u64 cpu_time, cost, interval = poller->interval;

	if (!poller->may_back_off || now < poller->review_time + NSEC_PER_SEC)
		return;
	cpu_time = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	cost = cpu_time - poller->review_cpu_time;
	poller->review_time = now;
	poller->review_cpu_time = cpu_time;

	if (cost < budget / 4 && interval > poller->wanted_interval)
		interval /= 2;
	for (; cost > budget; cost /= 2)
		interval *= 2;
	poller->interval = interval;
	if (interval <= poller->slowest_interval)
		return;
	poller->slowest_interval = interval;
	log_note(
		"reading memory took over %d%% of a CPU, so it is now read every %llu ms; --memory-interval overrides that",
		MAX_CPU_PERCENT, interval / NSEC_PER_MSEC);
}

/* Rounds that have been missed are skipped. Returns false once the poller has been stopped. */
static bool wait_for_round(struct rss_poller *poller, u64 *due)
{
	struct timespec deadline;

	*due += poller->interval * (1 + (max(now_ns(), *due) - *due) / poller->interval);
	deadline = monotonic_deadline(*due);
	return sem_clockwait(&poller->stop, CLOCK_MONOTONIC, &deadline);
}

static void *memory_thread(void *context)
{
	struct rss_poller *poller = context;
	u64 due = now_ns();

	setpriority(PRIO_PROCESS, gettid(), MEMORY_NICE);
	read_all(poller);
	/* The first round opens every file, so its cost says nothing about the others. */
	poller->review_time = now_ns();
	poller->review_cpu_time = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	while (wait_for_round(poller, &due)) {
		read_all(poller);
		review_cost(poller);
	}
	return NULL;
}

static u64 default_interval(const struct record_options *options)
{
	if (options->all)
		return MACHINE_INTERVAL;
	return options->cgroup || options->container ? CGROUP_INTERVAL : PROCESS_INTERVAL;
}

void rss_poller_init(struct rss_poller *poller, const struct record_options *options,
		     const struct source *source)
{
	u64 interval = options->memory_interval ?: default_interval(options);
	struct rlimit files = {};

	getrlimit(RLIMIT_NOFILE, &files);
	*poller = (struct rss_poller){
		.source = options->memory ? source : NULL,
		.spare_fds = files.rlim_cur / 4, /* mapped files have more need of the rest */
		.wanted_interval = interval,
		.interval = interval,
		.slowest_interval = interval,
		.may_back_off = !options->memory_interval,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
}

int rss_poller_start(struct rss_poller *poller, struct error *error)
{
	if (!poller->source)
		return 0;
	sem_init(&poller->stop, 0, 0);
	errno = pthread_create(&poller->thread, NULL, memory_thread, poller);
	if (errno)
		return error_from_errno(error, "cannot start a thread");
	poller->running = true;
	return 0;
}

void rss_poller_deinit(struct rss_poller *poller)
{
	if (poller->running) {
		sem_post(&poller->stop);
		pthread_join(poller->thread, NULL);
	}
	u64map_for_each(slot, &poller->processes) {
		release_fd(poller, slot->pointer);
		free(slot->pointer);
	}
	u64map_for_each(slot, &poller->latest)
		free(slot->pointer);
	u64map_deinit(&poller->processes);
	u64map_deinit(&poller->latest);
	vec_deinit(&poller->arrivals);
	vec_deinit(&poller->changes);
}

void rss_poller_note_process(struct rss_poller *poller, u32 pid)
{
	if (!poller->source)
		return;
	pthread_mutex_lock(&poller->lock);
	vec_push(&poller->arrivals, pid);
	pthread_mutex_unlock(&poller->lock);
}

static void add_reading(struct profile *profile, const struct memory_change *change, u64 time)
{
	vec_push(&profile->readings,
		 (struct memory_reading){ time, change->bytes, change->pid,
					  profile_add_string(profile, change->name) });
}

static void remember(struct u64map *latest, const struct memory_change *change)
{
	struct memory_change *kept = u64map_get_pointer(latest, change->pid);

	if (!change->bytes) {
		u64map_remove(latest, change->pid);
		free(kept);
		return;
	}
	if (!kept)
		kept = u64map_insert(latest, change->pid)->pointer = xmalloc(sizeof(*kept));
	*kept = *change;
}

void rss_poller_collect(struct rss_poller *poller, struct profile *profile, u64 start, u64 until)
{
	change_list *changes = &poller->changes;
	size_t count;

	if (!poller->source)
		return;
	pthread_mutex_lock(&poller->lock);
	count = partition_point(changes->count, i, changes->items[i].time < until);
	for (size_t i = 0; i < count; i++) {
		const struct memory_change *change = &changes->items[i];

		add_reading(profile, change, (max(change->time, start) - start) / NSEC_PER_USEC);
		remember(&poller->latest, change);
	}
	vec_splice(changes, 0, count, 0);
	pthread_mutex_unlock(&poller->lock);
}

void rss_poller_carry_over(const struct rss_poller *poller, struct profile *profile)
{
	u64map_for_each(slot, &poller->latest)
		add_reading(profile, slot->pointer, 0);
}
