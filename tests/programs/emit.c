// SPDX-License-Identifier: BSD-2-Clause
/*
 * emit MS early|late|never: main > outer > inner > generated code > spin. The code keeps a frame
 * pointer, and is named in /tmp/perf-PID.map before it runs, just before exit, or not at all.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "workload.h"

/* Fixed, so that a test can write a map of its own. */
#define CODE ((char *)0x40000000)

extern char __start_pattern[], __stop_pattern[];

/* Refers to no address, so a copy runs anywhere. */
static FRAME __attribute__((used, section("pattern"))) void call(void (*callee)(long), long us)
{
	callee(us);
}

DEFINE_CHAIN(((__typeof__(call) *)CODE)(spin, us))

static void write_map(size_t size)
{
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (!map || fprintf(map, "%lx %zx generated code\n", (long)CODE, size) < 0 || fclose(map))
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	size_t size = __stop_pattern - __start_pattern;

	if (mmap(CODE, size, PROT_READ | PROT_WRITE | PROT_EXEC,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != CODE)
		err(1, "mmap");
	memcpy(CODE, __start_pattern, size);
	__builtin___clear_cache(CODE, CODE + size);

	if (mode_is(argc, argv, "early"))
		write_map(size);
	outer(duration_us(argc, argv));
	if (mode_is(argc, argv, "late"))
		write_map(size);
	return 0;
}
