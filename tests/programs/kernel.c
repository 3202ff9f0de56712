// SPDX-License-Identifier: BSD-2-Clause
/* kernel MS syscall|fault|interrupt: spend time in the kernel, entered in one of three ways. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "workload.h"

#define SIZE (1024 * 1024)

static FRAME void read_zeros(long us)
{
	static char buffer[SIZE];
	int fd = open("/dev/zero", O_RDONLY);

	for_cpu_time(us) if (read(fd, buffer, SIZE) < 0) err(1, "/dev/zero");
	close(fd);
}

static FRAME void touch_pages(volatile char *memory)
{
	for (int offset = 0; offset < SIZE; offset += 4096)
		memory[offset] = 1;
}

static FRAME void fault(long us)
{
	char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	for_cpu_time(us)
	{
		touch_pages(memory);
		madvise(memory, SIZE, MADV_DONTNEED);
	}
}

/*
 * The sampling timer cannot fire inside a hard interrupt, only in the soft interrupts that run at
 * its end. Closed files leave RCU callbacks, which run there a few ticks later, on top of spin().
 */
static FRAME void invite_interrupts(long us)
{
	for_cpu_time(us)
	{
		for (int i = 0; i < 1000; i++)
			close(memfd_create("garbage", 0));
		spin(us / 100);
	}
}

static void (*chosen)(long us) = invite_interrupts;

DEFINE_CHAIN(chosen(us))

int main(int argc, char **argv)
{
	if (mode_is(argc, argv, "syscall"))
		chosen = read_zeros;
	else if (mode_is(argc, argv, "fault"))
		chosen = fault;
	outer(duration_us(argc, argv));
	return 0;
}
