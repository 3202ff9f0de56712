// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/ring_reader.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "base/io.h"
#include "process/priority.h"

/* Often enough for the progress line, and seldom enough for the wakeups to cost nothing. */
#define DRAIN_INTERVAL (100 * NSEC_PER_MSEC)
/* The bounds of pause_time(). A longer pause would miss the files of more short processes. */
#define MIN_PAUSE NSEC_PER_MSEC
#define MAX_PAUSE (4 * NSEC_PER_MSEC)
#define MAX_IDLE_WAKEUPS 200 /* between two drains: more than two a millisecond */
#define HOTPLUG_INTERVAL (500 * NSEC_PER_MSEC)

/* If the main thread is this far behind, the ring is left to fill, and BPF counts the losses. */
#define MAX_BACKLOG (64 * MiB)

/* ring_reader_add() refuses more than this until the main thread has taken a batch. */
#define MAX_ADDED (2 * MiB)

static int gather_record(void *context, void *data, size_t size)
{
	struct ring_reader *reader = context;
	struct batch *batch = &reader->gathering;

	batch_add(batch, data, size);
	/* Samples may come as fast as they are read, and the drain has to end. */
	return reader->cpus.sampling && batch->records.count * sizeof(u64) > MAX_BACKLOG ?
		       -ENOBUFS :
		       0;
}

/* What a descriptor that has become readable asks for. perf's descriptors have the value 0. */
enum wakeup {
	WAKE_FOR_SIDEBAND,
	WAKE_FOR_BATCH
};

static int watch(struct ring_reader *reader, int fd, enum wakeup wakeup)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET, .data.u32 = wakeup };

	return epoll_ctl(reader->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}

/* Returns whether every record that was in the ring at the start has been read. */
static bool drain_ring(struct ring_reader *reader)
{
	u64 start = now_ns();

	if (!ring_read(&reader->ring))
		return false;
	reader->gathering.horizon = start;
	return true;
}

static void follow_hotplug(struct ring_reader *reader)
{
	u64 before = reader->hotplug_time;

	if (now_ns() - before < HOTPLUG_INTERVAL)
		return;
	reader->hotplug_time = now_ns();
	if (perf_events_follow_hotplug(&reader->cpus))
		vec_push(&reader->gathering.events, (struct process_event){ .time = before,
									    .type = PROCESS_GAP,
									    .gap_end = now_ns() });
}

static bool has_backlog(struct ring_reader *reader)
{
	size_t words;

	pthread_mutex_lock(&reader->lock);
	words = reader->ready.records.count;
	pthread_mutex_unlock(&reader->lock);
	return words * sizeof(u64) >= MAX_BACKLOG;
}

static void read_sideband(struct ring_reader *reader)
{
	mmap_filter_rearm(reader->mmap_filter);
	sideband_read(reader->source, &reader->cpus, &reader->gathering.events);
}

/* Samples are read first, so that the events which explain them cannot be left behind. */
static void gather_batch(struct ring_reader *reader, bool last)
{
	if (last)
		perf_events_set_sampling(&reader->cpus, false);
	pthread_mutex_lock(&reader->gathering_lock);
	if (last || !has_backlog(reader))
		drain_ring(reader);
	if (!last && !reader->source->options->buffer_size && ring_grow_if_tight(&reader->ring))
		watch(reader, reader->ring.fd, WAKE_FOR_BATCH);
	read_sideband(reader);

	pthread_mutex_lock(&reader->lock);
	follow_hotplug(reader);
	batch_move(&reader->ready, &reader->gathering);
	pthread_mutex_unlock(&reader->lock);
	pthread_mutex_unlock(&reader->gathering_lock);
	eventfd_write(reader->source->fd, 1);
}

/* Returns whether a batch has been asked for. */
static bool wait_for_wakeup(struct ring_reader *reader, u64 deadline)
{
	struct epoll_event events[64];
	int count = epoll_wait(reader->epoll_fd, events, ARRAY_SIZE(events), msec_until(deadline));
	bool wants_batch = false;

	for (int i = 0; i < count; i++)
		wants_batch |= events[i].data.u32 == WAKE_FOR_BATCH;
	return wants_batch;
}

/*
 * How long to let side-band records gather. A process that comes and goes within a pause is seldom
 * sampled, and its files can mostly be opened without it. After an urgent mapping the pause is kept
 * short, since the same is likely to happen again.
 */
static u64 pause_time(const struct ring_reader *reader)
{
	const struct record_options *options = reader->cpus.options;

	if (!options->all || now_ns() < reader->source->sideband.urgent_until)
		return MIN_PAUSE;
	return min(max(options->period / 3, MIN_PAUSE), MAX_PAUSE);
}

/* Whether the events from @first on are the start of a burst, such as a new program makes. */
static bool burst_goes_on(const event_list *events, size_t first)
{
	const struct process_event *latest = NULL;

	for (size_t i = first; i < events->count; i++)
		if (!latest || events->items[i].time >= latest->time)
			latest = &events->items[i];
	return latest && latest->type != PROCESS_EXIT && now_ns() < latest->time + MIN_PAUSE;
}

/*
 * Reads side-band records. A short process makes half a dozen in a row, and a wakeup costs more
 * than reading them. So under -a the thread pauses for the rest of a burst. For other targets it
 * pauses only when other processes keep waking it for nothing.
 */
static void read_burst(struct ring_reader *reader)
{
	event_list *events = &reader->gathering.events;
	size_t before;
	bool pauses;

	pthread_mutex_lock(&reader->gathering_lock);
	before = events->count;
	read_sideband(reader);
	if (reader->cpus.options->all)
		pauses = burst_goes_on(events, before);
	else
		pauses = events->count == before && ++reader->nr_idle_wakeups > MAX_IDLE_WAKEUPS;
	pthread_mutex_unlock(&reader->gathering_lock);
	if (pauses)
		nanosleep(&(struct timespec){ .tv_nsec = (long)pause_time(reader) }, NULL);
}

static void *ring_reader_thread(void *context)
{
	struct ring_reader *reader = context;
	u64 deadline = now_ns() + DRAIN_INTERVAL;
	bool is_last = false;

	raise_thread_priority();
	while (!is_last) {
		if (wait_for_wakeup(reader, deadline) || now_ns() >= deadline) {
			is_last = __atomic_load_n(&reader->is_stopping, __ATOMIC_SEQ_CST);
			gather_batch(reader, is_last);
			deadline = now_ns() + DRAIN_INTERVAL;
			reader->nr_idle_wakeups = 0;
		} else {
			read_burst(reader);
		}
	}
	return NULL;
}

int ring_reader_init(struct ring_reader *reader, struct source *source, struct program *program,
		     struct mmap_filter *mmap_filter, struct error *error)
{
	int err;

	*reader = (struct ring_reader){
		.source = source,
		.ring = { .program = program, .take = gather_record, .context = reader },
		.mmap_filter = mmap_filter,
		.epoll_fd = epoll_create1(EPOLL_CLOEXEC),
		.hurry_fd = eventfd(0, EFD_CLOEXEC),
		.hotplug_time = now_ns(),
		.gathering_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	source->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (!ring_init(&reader->ring) || source->fd < 0 ||
	    watch(reader, reader->ring.fd, WAKE_FOR_BATCH) ||
	    watch(reader, reader->hurry_fd, WAKE_FOR_BATCH) ||
	    (mmap_filter->state && watch(reader, mmap_filter->doorbell_fd, WAKE_FOR_SIDEBAND)))
		return error_from_errno(error, "cannot set up the sample buffer");

	err = perf_events_init(&reader->cpus, source->options, program->sampler_fd,
			       reader->epoll_fd, !mmap_filter->state, error);
	if (err)
		return err;
	errno = pthread_create(&reader->thread, NULL, ring_reader_thread, reader);
	if (errno)
		return error_from_errno(error, "cannot start a thread");
	reader->running = true;
	return 0;
}

void ring_reader_start_sampling(struct ring_reader *reader)
{
	pthread_mutex_lock(&reader->lock);
	perf_events_set_sampling(&reader->cpus, true);
	pthread_mutex_unlock(&reader->lock);
}

void ring_reader_stop(struct ring_reader *reader)
{
	__atomic_store_n(&reader->is_stopping, true, __ATOMIC_SEQ_CST);
	ring_reader_hurry(reader);
	pthread_join(reader->thread, NULL);
	reader->running = false;
}

void ring_reader_deinit(struct ring_reader *reader)
{
	if (!reader->source)
		return;
	perf_events_deinit(&reader->cpus);
	ring_deinit(&reader->ring);
	close_fd(&reader->epoll_fd);
	close_fd(&reader->hurry_fd);
	close_fd(&reader->source->fd);
	batch_deinit(&reader->gathering);
	batch_deinit(&reader->ready);
}

bool ring_reader_add(struct ring_reader *reader, struct batch *batch)
{
	bool is_added;

	pthread_mutex_lock(&reader->gathering_lock);
	is_added = reader->gathering.records.count * sizeof(u64) < MAX_ADDED &&
		   !has_backlog(reader) && drain_ring(reader);
	if (is_added)
		batch_move(&reader->gathering, batch);
	pthread_mutex_unlock(&reader->gathering_lock);
	if (!is_added)
		ring_reader_hurry(reader);
	return is_added;
}

void ring_reader_hurry(struct ring_reader *reader)
{
	eventfd_write(reader->hurry_fd, 1);
}

void ring_reader_take(struct ring_reader *reader, struct batch *batch)
{
	eventfd_t count;

	eventfd_read(reader->source->fd, &count);
	pthread_mutex_lock(&reader->lock);
	batch_move(batch, &reader->ready);
	pthread_mutex_unlock(&reader->lock);
}
