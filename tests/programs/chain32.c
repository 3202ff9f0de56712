// SPDX-License-Identifier: BSD-2-Clause
/* The chain as a 32-bit x86 program that needs no 32-bit libc. It spins for 300 ms of CPU time. */

#define FRAME __attribute__((noinline, used))

enum {
	SYS_EXIT = 1,
	SYS_CLOCK_GETTIME = 265,
	CLOCK_THREAD_CPUTIME = 3
};

static inline __attribute__((always_inline)) void system_call(long number, long first, void *second)
{
	__asm__ volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second) : "memory");
}

static FRAME void spin(void)
{
	struct {
		long seconds, nanoseconds;
	} used = { 0, 0 };

	while (!used.seconds && used.nanoseconds < 300000000) {
		for (long i = 0; i < 500000; i++)
			__asm__ volatile("");
		system_call(SYS_CLOCK_GETTIME, CLOCK_THREAD_CPUTIME, &used);
	}
}

static FRAME void inner(void)
{
	spin();
}

static FRAME void outer(void)
{
	inner();
}

void start(void);

void start(void)
{
	outer();
	system_call(SYS_EXIT, 0, 0);
}
