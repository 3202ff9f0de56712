// SPDX-License-Identifier: BSD-2-Clause
/* plt MS: a loop through a PLT stub. With LD_BIND_NOT=1 each call also runs the resolver. */
#include "libwork.h"
#include "workload.h"

INLINE void call_library(long us)
{
	for_cpu_time(us) for (int i = 0; i < 20000; i++) library_nothing();
}

DEFINE_CHAIN(call_library(us))

int main(int argc, char **argv)
{
	outer(duration_us(argc, argv));
	return 0;
}
