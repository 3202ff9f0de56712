// SPDX-License-Identifier: BSD-2-Clause
/*
 * deep-stack MILLISECONDS: spins for that much CPU time under main > frame_01 > ... > frame_60.
 *
 * Recursion would let an unwinder reuse one rule and read one page. Here every frame has its own
 * function, and the sizes are mixed as in a C program: mostly small, with a few buffers.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

static volatile sig_atomic_t done;

static void on_timer(int signal)
{
	done = 1;
}

/* Makes @locals take up room on the stack up to this point, which also rules out a tail call. */
#define keep(locals) __asm__ volatile("" : : "r"(locals) : "memory")

/* External and weak, so that the compiler can neither inline, clone nor merge it. */
#define FUNCTION(number)                                   \
	unsigned long frame_##number(unsigned long value); \
	__attribute__((weak)) unsigned long frame_##number(unsigned long value)

#define FRAME(number, callee, bytes)                \
	FUNCTION(number)                            \
	{                                           \
		char locals[bytes];                 \
                                                    \
		locals[0] = value;                  \
		keep(locals);                       \
		value += frame_##callee(value + 1); \
		keep(locals);                       \
		return value;                       \
	}

FUNCTION(60)
{
	unsigned long locals[32] = { 0 };

	while (!done) {
		value = value * 6364136223846793005UL + 1;
		locals[(value >> 24) % 32] += value;
		keep(locals);
	}
	return value;
}

FRAME(59, 60, 16)
FRAME(58, 59, 56)
FRAME(57, 58, 24)
FRAME(56, 57, 232)
FRAME(55, 56, 8)
FRAME(54, 55, 32)
FRAME(53, 54, 96)
FRAME(52, 53, 8)
FRAME(51, 52, 16)
FRAME(50, 51, 1024)
FRAME(49, 50, 40)
FRAME(48, 49, 8)
FRAME(47, 48, 168)
FRAME(46, 47, 16)
FRAME(45, 46, 24)
FRAME(44, 45, 80)
FRAME(43, 44, 8)
FRAME(42, 43, 48)
FRAME(41, 42, 312)
FRAME(40, 41, 8)
FRAME(39, 40, 32)
FRAME(38, 39, 16)
FRAME(37, 38, 136)
FRAME(36, 37, 8)
FRAME(35, 36, 56)
FRAME(34, 35, 24)
FRAME(33, 34, 4096)
FRAME(32, 33, 8)
FRAME(31, 32, 40)
FRAME(30, 31, 104)
FRAME(29, 30, 8)
FRAME(28, 29, 16)
FRAME(27, 28, 520)
FRAME(26, 27, 24)
FRAME(25, 26, 64)
FRAME(24, 25, 8)
FRAME(23, 24, 32)
FRAME(22, 23, 200)
FRAME(21, 22, 8)
FRAME(20, 21, 88)
FRAME(19, 20, 16)
FRAME(18, 19, 48)
FRAME(17, 18, 1032)
FRAME(16, 17, 8)
FRAME(15, 16, 24)
FRAME(14, 15, 152)
FRAME(13, 14, 8)
FRAME(12, 13, 72)
FRAME(11, 12, 16)
FRAME(10, 11, 32)
FRAME(09, 10, 264)
FRAME(08, 09, 8)
FRAME(07, 08, 40)
FRAME(06, 07, 16)
FRAME(05, 06, 120)
FRAME(04, 05, 56)
FRAME(03, 04, 8)
FRAME(02, 03, 24)
FRAME(01, 02, 8)

int main(int argc, char **argv)
{
	long msec = argc == 2 ? atol(argv[1]) : 0;
	struct itimerval timer = { .it_value = { msec / 1000, msec % 1000 * 1000 } };

	if (msec <= 0)
		errx(2, "usage: deep-stack MILLISECONDS");
	signal(SIGPROF, on_timer);
	if (setitimer(ITIMER_PROF, &timer, NULL))
		err(1, "setitimer");
	frame_01(msec);
	return 0;
}
