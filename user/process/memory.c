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
#define NR_COPIES 64

/* The timeout is counted in rounds, so that it does not run out while we are stopped. */
#define ROUND_TIME (100 * NSEC_PER_MSEC)
#define MAX_ROUNDS 10

/* In an entry of /proc/PID/pagemap. */
#define PAGE_IS_SWAPPED (1ULL << 62)
#define PAGE_IS_PRESENT (1ULL << 63)

struct page_copy {
	u32 pid;
	u64 address;
	u64 time; /* 0 if @bytes is not valid */
	u8 bytes[COPY_SIZE];
};

struct worker {
	struct worker *next;
	bool is_stuck; /* its last request timed out, and the answer has not been seen */
	sem_t asked;
	sem_t answered;
	struct memory memory; /* this and the next are the request */
	struct page_copy *wanted;
	int open_errno;
	clockid_t clock; /* of its CPU time */

	/* Descriptors stay bound to the program that ran when they were opened. */
	u32 open_id;
	u64 open_time;
	int memory_fd;
	int pagemap_fd;
	struct page_copy copies[NR_COPIES];
};

static __thread struct worker *workers;

static int open_proc(u32 id, const char *name)
{
	char *path __free = xasprintf("/proc/%u/%s", id, name);

	return open(path, O_RDONLY | O_CLOEXEC);
}

/* True also if the kernel does not tell. */
static bool is_touched(struct worker *worker, u64 address)
{
	u64 entry;

	if (worker->pagemap_fd < 0)
		worker->pagemap_fd = open_proc(worker->open_id, "pagemap");
	return read_at(worker->pagemap_fd, &entry, sizeof(entry),
		       address / getpagesize() * sizeof(entry)) ||
	       entry & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED);
}

/* Unlike process_vm_readv(), /proc does not wait for a page that userfaultfd is to supply. */
static void copy_page(struct worker *worker, struct memory memory, struct page_copy *copy)
{
	u32 id = memory.tid ?: memory.pid;
	u64 now = now_ns();

	if (id != worker->open_id || worker->open_time < memory.since) {
		close_fd(&worker->memory_fd);
		close_fd(&worker->pagemap_fd);
		worker->memory_fd = open_proc(id, "mem");
		worker->open_errno = worker->memory_fd < 0 ? errno : 0;
		worker->open_id = id;
		worker->open_time = now;
	}
	if ((!memory.touched_only || is_touched(worker, copy->address)) &&
	    !read_at(worker->memory_fd, copy->bytes, COPY_SIZE, copy->address))
		copy->time = now;
}

static void *worker_thread(void *context)
{
	struct worker *worker = context;

	raise_thread_priority();
	while (!TEMP_FAILURE_RETRY(sem_wait(&worker->asked))) {
		copy_page(worker, worker->memory, worker->wanted);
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
	worker->memory_fd = worker->pagemap_fd = -1;
	errno = pthread_create(&thread, NULL, worker_thread, worker);
	if (!errno) {
		pthread_atfork(NULL, NULL, forget_workers);
		pthread_getcpuclockid(thread, &worker->clock);
		worker->next = workers;
		return workers = worker;
	}
	log_warning_once("cannot start a thread: %s; stacks may lack frames", strerror(errno));
	free(worker);
	return NULL;
}

static bool await_answer(struct worker *worker)
{
	for (int round = 0; round < MAX_ROUNDS; round++) {
		struct timespec deadline = monotonic_deadline(now_ns() + ROUND_TIME);

		if (!sem_clockwait(&worker->answered, CLOCK_MONOTONIC, &deadline))
			return true;
	}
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

static const struct page_copy *get_page(struct memory memory, u64 address)
{
	struct worker *worker = worker_for(memory.pid);
	struct page_copy *copy;

	if (!worker)
		return NULL;
	copy = &worker->copies[address / COPY_SIZE % NR_COPIES];
	if (copy->pid == memory.pid && copy->address == address &&
	    copy->time >= (memory.since ?: 1))
		return copy;

	copy->pid = memory.pid;
	copy->address = address;
	copy->time = 0;
	worker->memory = memory;
	worker->wanted = copy;
	sem_post(&worker->asked);
	if (!await_answer(worker)) {
		log_warning(
			"the memory of process %u cannot be read, as it is stuck in the kernel; "
			"its stacks may lack frames",
			memory.pid);
		worker->is_stuck = true;
		return NULL;
	}
	if (worker->open_errno && worker->open_errno != ENOENT && worker->open_errno != ESRCH)
		log_warning_once("cannot read the memory of process %u: %s; stacks may lack frames",
				 memory.pid, strerror(worker->open_errno));
	return copy->time ? copy : NULL;
}

u64 memory_read(struct memory memory, void *buffer, size_t size, u64 address)
{
	u64 oldest = MEMORY_NOW;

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

u64 memory_reader_cpu_time(void)
{
	u64 time = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	for (struct worker *worker = workers; worker; worker = worker->next)
		time += clock_ns(worker->clock);
	return time;
}
