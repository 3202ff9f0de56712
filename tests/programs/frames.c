// SPDX-License-Identifier: BSD-2-Clause
/* frames MS huge|full|vast|realigned: frames whose caller is hard to find. */
#include <alloca.h>

#include "workload.h"

#define ESCAPE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

/* Never touched, so most of its pages are absent. */
static FRAME void huge(long us)
{
	char buffer[300 * 1024];

	ESCAPE(buffer);
	spin(us);
}

/* Nearly all that the cold path copies, with every page present. */
static FRAME void full(long us)
{
	char buffer[1900 * 1024] = {};

	ESCAPE(buffer);
	spin(us);
}

/* More than the cold path copies. */
static FRAME void vast(long us)
{
	char buffer[5 * 1024 * 1024];

	ESCAPE(buffer);
	spin(us);
}

/* On x86-64, GCC describes this frame with DWARF expressions. */
static FRAME void realigned(long us)
{
	char aligned[64] __attribute__((aligned(64)));
	char *variable = alloca(1000 + us % 1000);

	ESCAPE(aligned);
	ESCAPE(variable);
	spin(us);
}

static void (*chosen)(long us);

DEFINE_CHAIN(chosen(us))

int main(int argc, char **argv)
{
	chosen = mode_is(argc, argv, "huge") ? huge :
		 mode_is(argc, argv, "full") ? full :
		 mode_is(argc, argv, "vast") ? vast :
					       realigned;
	outer(duration_us(argc, argv));
	return 0;
}
