// SPDX-License-Identifier: BSD-2-Clause
/*
 * twin-a MS [COMMAND...]: main > library_work > a_work > spin, and then exec COMMAND. twin-b has
 * b_work at the same address, with a frame of another size, so that neither the names nor the
 * unwind rules of one fit the other. Each is also built as a library.
 */
#include <unistd.h>

#include "libwork.h"
#include "workload.h"

static FRAME void WORK(long us)
{
	char frame[FRAME_SIZE];

	__asm__ volatile("" : : "r"(frame) : "memory");
	spin(us);
}

FRAME void library_work(long us)
{
	WORK(us);
}

int main(int argc, char **argv)
{
	library_work(duration_us(argc, argv));
	if (argc > 2 && execv(argv[2], argv + 2))
		err(1, "%s", argv[2]);
	return 0;
}
