/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Defaults for the hooks that a frame.h does not define. Each frame.h includes this last. */
#pragma once

/* With a back chain, generated code needs no rules of its own. */
#define HAS_JIT_RULES (!ARCH_HAS_BACK_CHAIN)

#ifndef ARCH_TAIL_CALLS_RETURN
#define ARCH_TAIL_CALLS_RETURN 1
#endif

#ifndef ARCH_SAVES_THREAD_POINTER_LATE
#define ARCH_SAVES_THREAD_POINTER_LATE 0
#endif

#ifndef ARCH_COROUTINE_RETURN
#define ARCH_COROUTINE_RETURN 0
#endif

#ifndef ARCH_OPENING_LEAD
#define ARCH_OPENING_LEAD 0

static inline bool arch_is_opening(__u64 code)
{
	return false;
}
#endif

#ifndef ARCH_EPILOGUE_LENGTH
#define ARCH_EPILOGUE_LENGTH 0

static inline enum epilogue_clue arch_epilogue_clue(__u64 code)
{
	return EPILOGUE_NO;
}
#endif

/* A stack is searched for return addresses only on architectures whose calls push them. */
#if ARCH_REG_LR != UNWIND_NO_REG
#define arch_ends_in_indirect_call(code) ((void)(code), false)
#endif
