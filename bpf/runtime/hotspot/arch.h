/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What HotSpot's code looks like on each architecture. These are for an interrupted frame, whose
 * registers are @r:
 *
 *   arch_hotspot_guess_compiled()	guesses an nmethod's caller; false if the frame is not whole
 *   arch_hotspot_guess_stub()		guesses the caller of any other blob
 *   arch_hotspot_guess_interpreter()	guesses the caller, if a method is being entered or left
 *   arch_hotspot_leaf_return()		the return address, if the code has not moved it
 *
 * These take eight bytes of code, and are about the instruction that starts them:
 *
 *   arch_hotspot_decode()		what it does, if it helps to save registers around a call
 *   arch_hotspot_branch()		how far it may jump, or 0
 *   arch_hotspot_thread_field()		which field of the JavaThread it loads for sp, or 0
 *   arch_hotspot_is_ret(), arch_hotspot_is_epilogue(), arch_hotspot_is_poll()
 *
 * And the rest:
 *
 *   arch_hotspot_call_target()		where the call that ends at @pc leads, once that code has
 *					been read: an address, HOTSPOT_SOME_TARGET, or 0 for no call
 *   ARCH_HOTSPOT_BCP			the register with the interpreter's bytecode pointer
 *   ARCH_HOTSPOT_ANCHOR_SLACK		how far below an anchor's stack pointer the real one may be
 *   ARCH_HOTSPOT_TLS_START		from the thread pointer, where pthread keys' values may
 *start
 */
#pragma once

#include "bpf/runtime/hotspot/guesses.h"

#if defined(ARCH_X86_64)
#include "bpf/runtime/hotspot/x86_64.h"
#elif defined(ARCH_ARM64)
#include "bpf/runtime/hotspot/arm64.h"
#else /* User space leaves the JVM to the native unwinder, so the walker never runs. */

#define ARCH_HOTSPOT_BCP 0
#define ARCH_HOTSPOT_ANCHOR_SLACK 0
#define ARCH_HOTSPOT_TLS_START 0
#define arch_hotspot_call_target(w, pc) 0
#define arch_hotspot_decode(code) ((struct hotspot_insn){})
#define arch_hotspot_branch(code) 0
#define arch_hotspot_is_ret(code) ((void)(code), false)
#define arch_hotspot_is_epilogue(code) false
#define arch_hotspot_is_poll(code) ((void)(code), false)
#define arch_hotspot_thread_field(code) ((void)(code), 0)
#define arch_hotspot_leaf_return(w, r) 0
#define arch_hotspot_guess_compiled(w, r, code) ((void)(code), false)
#define arch_hotspot_guess_stub(w, r, code) ((void)(code))
#define arch_hotspot_guess_interpreter(w, r)

#endif
