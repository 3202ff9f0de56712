// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/ring_reader.h"

#include <bpf/libbpf.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/io.h"

#define INTAKE_NICE (-15)
#define DRAIN_INTERVAL (100 * NSEC_PER_MSEC)
#define MIN_PAUSE NSEC_PER_MSEC
#define MAX_PAUSE (4 * NSEC_PER_MSEC)
#define MAX_IDLE_WAKEUPS 200 /* between two drains */
#define HOTPLUG_INTERVAL (500 * NSEC_PER_MSEC)

/* Past this much that the main thread has not taken, the ring fills and BPF counts the losses. */
#define MAX_BACKLOG (64 * MiB)

/* Past this much from intake_add(), the main thread has to take a batch. */
#define MAX_ADDED (2 * MiB)

/* What woke the thread. The side-band descriptors are 0. */
enum {
	WAKE_RING = 1,
	WAKE_STOP = 2,
};

static int gather_record(void *context, void *data, size_t size)
{
	struct intake *intake = context;
	struct batch *batch = &intake->gathering;

	batch_add(batch, data, size);
	/* Samples may come as fast as they are read, and the drain has to end. */
	return intake->cpus.sampling && batch->records.count * sizeof(u64) > MAX_BACKLOG ?
		       -ENOBUFS :
		       0;
}

/* Returns whether it has every record that was there when it started. */
static bool drain_ring(struct intake *intake)
{
	struct pollfd ring = { .fd = intake->sideband.program->ring_fd, .events = POLLIN };
	u64 start = now_ns();

	ring_buffer__consume(intake->ring);
	/* A record that is still being written hides those behind it. */
	if (poll(&ring, 1, 0))
		return false;
	intake->gathering.horizon = start;
	return true;
}

static void follow_hotplug(struct intake *intake)
{
	u64 before = intake->hotplug_time;

	if (now_ns() - before < HOTPLUG_INTERVAL)
		return;
	intake->hotplug_time = now_ns();
	if (cpus_follow_hotplug(&intake->cpus))
		vec_push(&intake->gathering.events, (struct process_event){ .time = before,
									    .type = PROCESS_GAP,
									    .gap_end = now_ns() });
}

static bool has_backlog(struct intake *intake)
{
	size_t words;

	pthread_mutex_lock(&intake->lock);
	words = intake->ready.records.count;
	pthread_mutex_unlock(&intake->lock);
	return words * sizeof(u64) >= MAX_BACKLOG;
}

/* Samples are read first, so that the events which explain them cannot be left behind. */
static void gather_batch(struct intake *intake, bool last)
{
	if (last)
		cpus_stop_sampling(&intake->cpus);
	pthread_mutex_lock(&intake->gathering_lock);
	if (last || !has_backlog(intake))
		drain_ring(intake);
	sideband_read(&intake->sideband, &intake->cpus, &intake->gathering.events);

	pthread_mutex_lock(&intake->lock);
	follow_hotplug(intake);
	batch_move(&intake->ready, &intake->gathering);
	pthread_mutex_unlock(&intake->lock);
	pthread_mutex_unlock(&intake->gathering_lock);
	eventfd_write(intake->ready_fd, 1);
}

static u32 wait_for_wakeup(struct intake *intake, u64 deadline)
{
	struct epoll_event events[64];
	int count = epoll_wait(intake->epoll_fd, events, ARRAY_SIZE(events), msec_until(deadline));
	u32 reasons = 0;

	for (int i = 0; i < count; i++)
		reasons |= events[i].data.u32;
	return reasons;
}

/*
 * A process that comes and goes within a pause is seldom sampled, and its files can mostly be
 * opened without it. Where they cannot, or an interpreter starts, the same is likely to happen
 * again.
 */
static u64 pause_time(const struct intake *intake)
{
	const struct record_options *options = intake->cpus.options;

	if (!options->all || now_ns() < intake->sideband.urgent_until)
		return MIN_PAUSE;
	return min(max(options->period / 3, MIN_PAUSE), MAX_PAUSE);
}

/*
 * A short process is half a dozen records in a row, and being woken costs more than reading them.
 * With a whole machine's to follow, the rest of a burst is waited for; one that ends in an exit is
 * over. So it is when other processes keep waking the thread for nothing.
 */
static void read_burst(struct intake *intake)
{
	event_list *events = &intake->gathering.events;
	size_t before;
	bool goes_on, is_idle;

	pthread_mutex_lock(&intake->gathering_lock);
	before = events->count;
	sideband_read(&intake->sideband, &intake->cpus, events);
	goes_on = events->count != before && vec_last(events)->type != PROCESS_EXIT;
	is_idle = events->count == before;
	pthread_mutex_unlock(&intake->gathering_lock);
	if (intake->cpus.options->all ? goes_on :
					is_idle && ++intake->nr_idle_wakeups > MAX_IDLE_WAKEUPS)
		nanosleep(&(struct timespec){ .tv_nsec = (long)pause_time(intake) }, NULL);
}

void raise_thread_priority(void)
{
	setpriority(PRIO_PROCESS, gettid(), INTAKE_NICE);
}

static void *intake_thread(void *context)
{
	struct intake *intake = context;
	u64 deadline = now_ns() + DRAIN_INTERVAL;
	u32 reasons;

	raise_thread_priority();
	do {
		reasons = wait_for_wakeup(intake, deadline);
		if (reasons || now_ns() >= deadline) {
			gather_batch(intake, reasons & WAKE_STOP);
			deadline = now_ns() + DRAIN_INTERVAL;
			intake->nr_idle_wakeups = 0;
		} else {
			read_burst(intake);
		}
	} while (!(reasons & WAKE_STOP));
	return NULL;
}

static int watch(struct intake *intake, int fd, u32 reason)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET, .data.u32 = reason };

	return epoll_ctl(intake->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}

int intake_init(struct intake *intake, const struct record_options *options,
		struct sideband sideband, struct error *error)
{
	struct program *program = sideband.program;
	int err;

	*intake = (struct intake){
		.sideband = sideband,
		.epoll_fd = epoll_create1(EPOLL_CLOEXEC),
		.stop_fd = eventfd(0, EFD_CLOEXEC),
		.hurry_fd = eventfd(0, EFD_CLOEXEC),
		.ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.hotplug_time = now_ns(),
		.gathering_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	intake->ring = ring_buffer__new(program->ring_fd, gather_record, intake, NULL);
	if (!intake->ring || intake->ready_fd < 0 || watch(intake, program->ring_fd, WAKE_RING) ||
	    watch(intake, intake->hurry_fd, WAKE_RING) || watch(intake, intake->stop_fd, WAKE_STOP))
		return error_from_errno(error, "cannot set up the sample buffer");

	err = cpus_init(&intake->cpus, options, program->sampler_fd, intake->epoll_fd, error);
	if (err)
		return err;
	errno = pthread_create(&intake->thread, NULL, intake_thread, intake);
	if (errno)
		return error_from_errno(error, "cannot start a thread");
	intake->running = true;
	return 0;
}

void intake_start_sampling(struct intake *intake)
{
	pthread_mutex_lock(&intake->lock);
	cpus_start_sampling(&intake->cpus);
	pthread_mutex_unlock(&intake->lock);
}

void intake_stop(struct intake *intake)
{
	if (!intake->running)
		return;
	eventfd_write(intake->stop_fd, 1);
	pthread_join(intake->thread, NULL);
	intake->running = false;
}

void intake_deinit(struct intake *intake)
{
	if (!intake->sideband.program)
		return;
	intake_stop(intake);
	cpus_deinit(&intake->cpus);
	ring_buffer__free(intake->ring);
	close_fd(&intake->epoll_fd);
	close_fd(&intake->stop_fd);
	close_fd(&intake->hurry_fd);
	close_fd(&intake->ready_fd);
	batch_deinit(&intake->gathering);
	batch_deinit(&intake->ready);
}

bool intake_add(struct intake *intake, struct batch *batch)
{
	bool is_added;

	pthread_mutex_lock(&intake->gathering_lock);
	is_added = intake->gathering.records.count * sizeof(u64) < MAX_ADDED &&
		   !has_backlog(intake) && drain_ring(intake);
	if (is_added)
		batch_move(&intake->gathering, batch);
	pthread_mutex_unlock(&intake->gathering_lock);
	if (!is_added)
		intake_hurry(intake);
	return is_added;
}

void intake_hurry(struct intake *intake)
{
	eventfd_write(intake->hurry_fd, 1);
}

void intake_take(struct intake *intake, struct batch *batch)
{
	eventfd_t count;

	eventfd_read(intake->ready_fd, &count);
	pthread_mutex_lock(&intake->lock);
	batch_move(batch, &intake->ready);
	pthread_mutex_unlock(&intake->lock);
}
