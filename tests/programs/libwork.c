// SPDX-License-Identifier: BSD-2-Clause
#include "libwork.h"
#include "workload.h"

void library_nothing(void)
{
}

/* Follows an exported function, whose name it must not get once the library is stripped. */
static FRAME void hidden_work(long us)
{
	spin(us);
}

void library_work(long us)
{
	hidden_work(us);
}
