// SPDX-License-Identifier: BSD-2-Clause
/* The reader of other processes' memory. This program is linked so that a read can be made to hang.
 */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "process/memory.h"
#include "process/procfs.h"
#include "unit.h"

static u8 *pages; /* two, and then one that is not mapped */
static size_t page_size;
static u64 hanging_address = 1; /* no page starts there */
static sem_t released;
static int nr_hangs;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): the linker's names */
int __real_read_at(int fd, void *buffer, size_t size, u64 offset);
int __wrap_read_at(int fd, void *buffer, size_t size, u64 offset);

int __wrap_read_at(int fd, void *buffer, size_t size, u64 offset)
{
	if (offset == hanging_address && !nr_hangs++)
		sem_wait(&released);
	return __real_read_at(fd, buffer, size, offset);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

static int map_pages(void **state)
{
	page_size = getpagesize();
	pages = mmap(NULL, 3 * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	return pages == MAP_FAILED || munmap(pages + 2 * page_size, page_size);
}

static u64 read_own(u64 since, void *buffer, size_t size, size_t offset)
{
	return memory_read(memory_of(getpid(), since), buffer, size, (uintptr_t)pages + offset);
}

static void a_read_is_all_or_nothing(void **state)
{
	char text[8] = "";

	memcpy(pages + page_size - 3, "across", 7);
	assert_true(read_own(now_ns(), text, 6, page_size - 3));
	assert_string_equal(text, "across");
	assert_false(memory_read(memory_of(getpid(), now_ns()), text, 1, 0));
	assert_false(memory_read(memory_of(1U << 23, now_ns()), text, 1, (uintptr_t)pages));
}

static void a_copy_serves_only_if_it_is_recent_enough(void **state)
{
	u64 before = now_ns(), copied;
	u8 byte;

	pages[0] = 1;
	copied = read_own(before, &byte, 1, 0);
	assert_in_range(copied, before, now_ns());
	pages[0] = 2;
	assert_int_equal(read_own(copied, &byte, 1, 0), copied);
	assert_int_equal(byte, 1);
	assert_true(read_own(copied + 1, &byte, 1, 0));
	assert_int_equal(byte, 2);
}

static void a_prefetched_page_needs_no_second_copy(void **state)
{
	u64 start = (uintptr_t)pages, addresses[] = { start + page_size + 9, 0, start, start + 1 };
	struct memory memory = memory_of(getpid(), now_ns());
	u8 bytes[2];

	memset(pages + page_size - 1, 1, 2);
	memory_prefetch(memory, addresses, ARRAY_SIZE(addresses));
	memset(pages + page_size - 1, 2, 2);
	assert_true(memory_read(memory, &bytes[0], 1, start + page_size));
	assert_int_equal(bytes[0], 1);
	assert_false(memory_read(memory, bytes, 1, 0));

	memory.since = now_ns();
	memory_prefetch(memory, addresses, ARRAY_SIZE(addresses));
	assert_true(memory_read(memory, bytes, 2, start + page_size - 1));
	assert_memory_equal(bytes, "\2\2", 2);
}

static void a_string_ends_at_its_nul_or_its_limit(void **state)
{
	u8 *end = pages + 2 * page_size;
	struct memory memory = memory_of(getpid(), now_ns());
	char *whole __free = NULL;
	char *cut __free = NULL;

	memcpy(end - 5, "last", 5);
	whole = memory_read_string(memory, (uintptr_t)end - 5, 4096);
	cut = memory_read_string(memory, (uintptr_t)end - 5, 2);
	assert_string_equal(whole, "last");
	assert_string_equal(cut, "la");
	assert_null(memory_read_string(memory, 0, 4096));
}

static void an_untouched_page_can_be_left_so(void **state)
{
	struct memory memory = { .pid = getpid(), .since = now_ns(), .touched_only = true };
	u8 byte;

	pages[0] = 1;
	assert_true(memory_read(memory, &byte, 1, (uintptr_t)pages));
	assert_false(memory_read(memory, &byte, 1, (uintptr_t)pages + page_size));
	assert_false(memory_read(memory, &byte, 1, (uintptr_t)pages + page_size));
}

/* Makes a read of a new process hang, and then recover. Returns the number of our threads. */
static size_t hang_once(void)
{
	pid_t child = fork();
	struct memory other = memory_of(child, now_ns());
	id_list threads = {};
	size_t count;
	u8 byte;

	if (!child)
		_exit(prctl(PR_SET_PDEATHSIG, SIGKILL) ?: pause());
	sem_init(&released, 0, 0);
	nr_hangs = 0;
	hanging_address = (uintptr_t)pages;
	assert_false(memory_read(other, &byte, 1, hanging_address));
	assert_false(memory_read(other, &byte, 1, hanging_address));
	assert_int_equal(nr_hangs, 1);
	assert_true(read_own(now_ns(), &byte, 1, 0));

	sem_post(&released);
	for (int i = 0; i < 5000 && !memory_read(other, &byte, 1, hanging_address); i++)
		usleep(1000);
	assert_true(memory_read(other, &byte, 1, hanging_address));
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);

	procfs_list_threads(getpid(), &threads);
	count = threads.count;
	vec_deinit(&threads);
	return count;
}

static void a_read_that_hangs_costs_only_its_own_process(void **state)
{
	size_t nr_threads = hang_once();

	/* The worker that recovered serves again, so further hangs need no more threads. */
	assert_int_equal(hang_once(), nr_threads);
}

static void *read_under_watchdog(void *memory)
{
	u8 byte;

	memory_read(*(struct memory *)memory, &byte, 1, hanging_address);
	return memory;
}

static void a_reader_with_a_watchdog_can_be_left_behind(void **state)
{
	u64 watchdog = 0, start = now_ns();
	struct memory memory = { .pid = getpid(), .since = now_ns(), .watchdog = &watchdog };
	pthread_t reader;
	void *result;

	assert_false(memory_abandon_reader(&memory));
	nr_hangs = 0;
	hanging_address = (uintptr_t)pages;
	sem_init(&released, 0, 0);
	assert_int_equal(pthread_create(&reader, NULL, read_under_watchdog, &memory), 0);
	while (!memory_abandon_reader(&memory)) {
		assert_true(now_ns() - start < 60 * NSEC_PER_SEC);
		usleep(1000);
	}
	assert_true(now_ns() - start >= NSEC_PER_SEC);
	sem_post(&released);
	pthread_join(reader, &result);
	assert_null(result);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_read_is_all_or_nothing, map_pages),
		cmocka_unit_test_setup(a_copy_serves_only_if_it_is_recent_enough, map_pages),
		cmocka_unit_test_setup(a_prefetched_page_needs_no_second_copy, map_pages),
		cmocka_unit_test_setup(a_string_ends_at_its_nul_or_its_limit, map_pages),
		cmocka_unit_test_setup(an_untouched_page_can_be_left_so, map_pages),
		cmocka_unit_test_setup(a_read_that_hangs_costs_only_its_own_process, map_pages),
		cmocka_unit_test_setup(a_reader_with_a_watchdog_can_be_left_behind, map_pages),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
