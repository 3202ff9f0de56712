// SPDX-License-Identifier: BSD-2-Clause
/*
 * copied MS anonymous|memfd|file|gdb|jitdump: main > first_phase or second_phase > generated
 * code, which calls itself once, and then counts by itself and in count(). It is a copy of compiled
 * code that keeps no frame pointer where it can. With gdb or jitdump, the same code is published as
 * "first" for the first phase, and as "second" for the second.
 */
#include "publish.h"

#define CODE_SIZE 4096

typedef void counter(long);
typedef void pattern(void *self, long depth, counter *callee);

extern char __start_pattern[], __stop_pattern[];

static FRAME void count(long limit)
{
	count_to(limit);
}

/* Refers to no address, so a copy runs anywhere. */
static FRAME __attribute__((used, section("pattern"))) void nest(void *self, long depth,
								 counter *callee)
{
	volatile long locals[9];

	locals[8] = 100000;
#if defined(__x86_64__)
	__asm__ volatile("mov $1, %%ebp" ::: "rbp");
#endif
	if (depth) {
		((pattern *)self)(self, depth - 1, callee);
		return;
	}
	count_to(locals[8]);
	callee(locals[8]);
}

static FRAME void first_phase(void *code, long us)
{
	for_cpu_time(us)((pattern *)code)(code, 1, count);
}

static FRAME void second_phase(void *code, long us)
{
	for_cpu_time(us)((pattern *)code)(code, 1, count);
}

static int open_code_file(const char *mode)
{
	if (!strcmp(mode, "memfd"))
		return memfd_create("code", 0);
	return strcmp(mode, "file") ? -1 : open("code", O_RDWR | O_CREAT, 0700);
}

static void *copy_pattern(const char *mode, size_t size)
{
	int fd = open_code_file(mode);
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
	char *code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, flags, fd, 0);

	if (code == MAP_FAILED || (fd >= 0 && ftruncate(fd, CODE_SIZE)))
		err(1, "mmap");
	memcpy(code, __start_pattern, size);
	__builtin___clear_cache(code, code + size);
	return code;
}

int main(int argc, char **argv)
{
	struct function function = { .size = __stop_pattern - __start_pattern, .name = "first" };

	function.code = copy_pattern(argument(argc, argv, 2), function.size);
	publish(argv[2], &function);
	first_phase(function.code, duration_us(argc, argv) / 2);
	function.name = "_ZN5space6secondB2v2Ev";
	publish(argv[2], &function);
	second_phase(function.code, duration_us(argc, argv) / 2);
	return 0;
}
