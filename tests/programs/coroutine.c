// SPDX-License-Identifier: BSD-2-Clause
/* coroutine MS: run the chain on a stack of its own, made by makecontext(). */
#include <alloca.h>
#include <ucontext.h>

#include "workload.h"

DEFINE_CHAIN(spin(us))

int main(int argc, char **argv)
{
	size_t size = 64 * 1024 + argc; /* not a constant, so that main() needs a frame pointer */
	ucontext_t caller, coroutine;

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = alloca(size), .ss_size = size };
	coroutine.uc_link = &caller;
	makecontext(&coroutine, (void (*)(void))outer, 1, duration_us(argc, argv));
	return swapcontext(&caller, &coroutine);
}
