// SPDX-License-Identifier: BSD-2-Clause
#include "process/memory.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "process/priority.h"

#define COPY_SIZE 4096 /* divides every architecture's page size */

/* A worker's cache must hold what is prefetched. Only the copies in use take memory. */
#define NR_OWN_COPIES 64
#define NR_WORKER_COPIES 1024
#define MAX_REQUEST_SIZE 128 /* pages */

/* The timeout is counted in rounds, so that it does not run out while we are stopped. */
#define ROUND_TIME (100 * NSEC_PER_MSEC)
#define MAX_ROUNDS 10

#define STUCK_WARNING "cannot be read, as it is stuck in the kernel; stacks may lack frames"

/* In an entry of /proc/PID/pagemap. */
#define PAGE_IS_SWAPPED (1ULL << 62)
#define PAGE_IS_PRESENT (1ULL << 63)

struct page_copy {
	u32 pid;
	bool is_wanted; /* by the request that is being made */
	u64 address;
	u64 time; /* 0 if @bytes is not valid */
	u8 bytes[COPY_SIZE];
};

/* The descriptors of one process, and copies of the pages of any. */
struct reader {
	/* Descriptors stay bound to the program that ran when they were opened. */
	u32 open_id;
	u64 open_time;
	int open_errno;
	int memory_fd;
	int pagemap_fd;
	u64 first_entry; /* the number of the page that @entries start at */
	u64 entries[64];
	size_t nr_copies; /* a power of two */
	struct page_copy copies[];
};

struct worker {
	struct worker *next;
	bool is_stuck; /* its last request timed out, and the answer has not been seen */
	sem_t asked;
	sem_t answered;
	struct reader *reader;
	/* The rest is the request. */
	struct memory memory;
	struct page_copy *wanted[MAX_REQUEST_SIZE];
	size_t nr_wanted;
};

static __thread struct worker *workers;
static pthread_key_t own_reader_key; /* for a thread with a watchdog */

static struct reader *new_reader(size_t nr_copies)
{
	struct reader *reader = xcalloc(1, sizeof(*reader) + nr_copies * sizeof(*reader->copies));

	reader->nr_copies = nr_copies;
	reader->memory_fd = reader->pagemap_fd = -1;
	return reader;
}

static void free_reader(void *context)
{
	struct reader *reader = context;

	close_fd(&reader->memory_fd);
	close_fd(&reader->pagemap_fd);
	free(reader);
}

static void create_own_reader_key(void)
{
	pthread_key_create(&own_reader_key, free_reader);
}

static struct reader *own_reader(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, create_own_reader_key);
	if (!pthread_getspecific(own_reader_key))
		pthread_setspecific(own_reader_key, new_reader(NR_OWN_COPIES));
	return pthread_getspecific(own_reader_key);
}

static int open_proc(u32 id, const char *name)
{
	char *path __free = xasprintf("/proc/%u/%s", id, name);

	return open(path, O_RDONLY | O_CLOEXEC);
}

/* True also if the kernel does not tell. */
static bool is_touched(struct reader *reader, u64 address)
{
	u64 page = address / getpagesize(), first = round_down(page, ARRAY_SIZE(reader->entries));

	if (reader->pagemap_fd < 0)
		reader->pagemap_fd = open_proc(reader->open_id, "pagemap");
	if (first != reader->first_entry &&
	    pread(reader->pagemap_fd, reader->entries, sizeof(reader->entries),
		  (off_t)(first * sizeof(u64))) <= 0)
		return true;
	reader->first_entry = first;
	return reader->entries[page - first] & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED);
}

/* Unlike process_vm_readv(), /proc does not wait for a page that userfaultfd is to supply. */
static void copy_page(struct reader *reader, struct memory memory, struct page_copy *copy)
{
	u32 id = memory.tid ?: memory.pid;
	u64 now = now_ns();

	if (id != reader->open_id || reader->open_time < memory.since) {
		close_fd(&reader->memory_fd);
		close_fd(&reader->pagemap_fd);
		reader->memory_fd = open_proc(id, "mem");
		reader->open_errno = reader->memory_fd < 0 ? errno : 0;
		reader->first_entry = ~0ULL;
		reader->open_id = id;
		reader->open_time = now;
	}
	if ((!memory.touched_only || is_touched(reader, copy->address)) &&
	    !read_at(reader->memory_fd, copy->bytes, COPY_SIZE, copy->address))
		copy->time = now;
	copy->is_wanted = false;
}

static void *worker_thread(void *context)
{
	struct worker *worker = context;

	raise_thread_priority();
	while (!TEMP_FAILURE_RETRY(sem_wait(&worker->asked))) {
		for (size_t i = 0; i < worker->nr_wanted; i++)
			copy_page(worker->reader, worker->memory, worker->wanted[i]);
		worker->nr_wanted = 0;
		sem_post(&worker->answered);
	}
	return NULL;
}

/* A forked child has none of our threads. */
static void forget_workers(void)
{
	workers = NULL;
}

static struct worker *start_worker(void)
{
	struct worker *worker = xcalloc(1, sizeof(*worker));
	pthread_t thread;

	sem_init(&worker->asked, 0, 0);
	sem_init(&worker->answered, 0, 0);
	worker->reader = new_reader(NR_WORKER_COPIES);
	errno = pthread_create(&thread, NULL, worker_thread, worker);
	if (!errno) {
		pthread_atfork(NULL, NULL, forget_workers);
		worker->next = workers;
		return workers = worker;
	}
	log_warning_once("cannot start a thread: %s; stacks may lack frames", strerror(errno));
	free_reader(worker->reader);
	free(worker);
	return NULL;
}

static bool ask(struct worker *worker, struct memory memory)
{
	worker->memory = memory;
	sem_post(&worker->asked);
	for (int round = 0; round < MAX_ROUNDS; round++) {
		struct timespec deadline = monotonic_deadline(now_ns() + ROUND_TIME);

		if (!sem_clockwait(&worker->answered, CLOCK_MONOTONIC, &deadline))
			return true;
	}
	log_warning("the memory of process %u " STUCK_WARNING, memory.pid);
	worker->is_stuck = true;
	return false;
}

/* Returns a worker that is free, or NULL while one is stuck in process @pid. */
static struct worker *worker_for(u32 pid)
{
	struct worker *idle = NULL;

	for (struct worker *worker = workers; worker; worker = worker->next) {
		worker->is_stuck = worker->is_stuck && sem_trywait(&worker->answered);
		if (!worker->is_stuck)
			idle = worker;
		else if (worker->memory.pid == pid)
			return NULL;
	}
	return idle ?: start_worker();
}

static void copy_under_watchdog(struct reader *reader, struct memory memory, struct page_copy *copy)
{
	__atomic_store_n(memory.watchdog, now_ns(), __ATOMIC_SEQ_CST);
	copy_page(reader, memory, copy);
	if (!__atomic_exchange_n(memory.watchdog, 0, __ATOMIC_SEQ_CST))
		pthread_exit(NULL);
}

static struct page_copy *slot_of(struct reader *reader, u64 address)
{
	return &reader->copies[address / COPY_SIZE & (reader->nr_copies - 1)];
}

/* Unless @copy will do for the page at @address, this readies it to be filled and returns true. */
static bool want(struct page_copy *copy, struct memory memory, u64 address)
{
	if (copy->pid == memory.pid && copy->address == address &&
	    copy->time >= (memory.since ?: 1))
		return false;
	copy->pid = memory.pid;
	copy->address = address;
	copy->time = 0;
	return copy->is_wanted = true;
}

void memory_prefetch(struct memory memory, const u64 *addresses, size_t count)
{
	struct worker *worker = count ? worker_for(memory.pid) : NULL;

	for (size_t i = 0; worker && i < count; i++) {
		struct page_copy *copy = slot_of(worker->reader, addresses[i]);

		if (!copy->is_wanted && want(copy, memory, round_down(addresses[i], COPY_SIZE)))
			worker->wanted[worker->nr_wanted++] = copy;
		if (worker->nr_wanted == MAX_REQUEST_SIZE && !ask(worker, memory))
			return;
	}
	if (worker && worker->nr_wanted)
		ask(worker, memory);
}

static const struct page_copy *get_page(struct memory memory, u64 address)
{
	struct worker *worker = NULL;
	struct page_copy *copy;
	struct reader *reader;

	if (memory.watchdog)
		reader = own_reader();
	else if ((worker = worker_for(memory.pid)))
		reader = worker->reader;
	else
		return NULL;
	copy = slot_of(reader, address);
	if (!want(copy, memory, address))
		return copy;

	if (worker) {
		worker->wanted[worker->nr_wanted++] = copy;
		if (!ask(worker, memory))
			return NULL;
	} else {
		copy_under_watchdog(reader, memory, copy);
	}
	if (reader->open_errno && reader->open_errno != ENOENT && reader->open_errno != ESRCH)
		log_warning_once("cannot read the memory of process %u: %s; stacks may lack frames",
				 memory.pid, strerror(reader->open_errno));
	return copy->time ? copy : NULL;
}

u64 memory_read(struct memory memory, void *buffer, size_t size, u64 address)
{
	u64 oldest = ~0ULL;

	for (size_t done = 0, piece; done < size; done += piece) {
		u64 offset = (address + done) % COPY_SIZE;
		const struct page_copy *copy = get_page(memory, address + done - offset);

		if (!copy)
			return 0;
		piece = min(size - done, (size_t)(COPY_SIZE - offset));
		memcpy((u8 *)buffer + done, copy->bytes + offset, piece);
		oldest = min(oldest, copy->time);
	}
	return oldest;
}

/* A page at a time, since the one behind the string may be missing. */
char *memory_read_string(struct memory memory, u64 address, size_t max_length)
{
	char *text = xcalloc(max_length + 1, 1);

	for (size_t done = 0, piece; done < max_length && strlen(text) == done; done += piece) {
		piece = min(max_length - done, (size_t)(COPY_SIZE - (address + done) % COPY_SIZE));
		if (!memory_read(memory, text + done, piece, address + done)) {
			free(text);
			return NULL;
		}
	}
	return text;
}

bool memory_abandon_reader(struct memory *memory)
{
	u64 since = __atomic_load_n(memory->watchdog, __ATOMIC_SEQ_CST);

	if (!since || now_ns() - since < MAX_ROUNDS * ROUND_TIME ||
	    !__sync_bool_compare_and_swap(memory->watchdog, since, 0))
		return false;
	log_warning("the memory of process %u " STUCK_WARNING, memory->pid);
	return true;
}
