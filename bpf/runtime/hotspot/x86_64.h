/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What HotSpot's code looks like on x86-64. See arch.h. */
#pragma once

#include "bpf/runtime/hotspot/guesses.h"

enum {
	HOTSPOT_RAX = 0,
	HOTSPOT_RDX = 1,
	HOTSPOT_RBX = 3,
	HOTSPOT_R13 = 13
};

#define ARCH_HOTSPOT_BCP HOTSPOT_R13
#define ARCH_HOTSPOT_ANCHOR_SLACK 16 /* a pushed return address, and padding */
#define ARCH_HOTSPOT_TLS_START 0

#define X86_POP_RBP 0x5d
#define X86_RETURN_ENTRY_SIZE 32 /* until the interpreter has its registers back */

static __always_inline __u64 arch_hotspot_call_target(struct interp_walker *w, __u64 pc)
{
	__u64 code = hotspot_code_before(w, 0), before = hotspot_code_before(w, 1);

	if (code >> 40 == 0xd2ff41 && (__u16)(before >> 24) == 0xba49) /* movabs; call *%r10 */
		return code << 24 | before >> 40;
	if ((__u8)(code >> 24) == 0xe8)
		return pc + ((__s64)code >> 32);
	/* call *n(%rip); call *(%reg) */
	if ((__u16)(code >> 16) == 0x15ff || (code >> 48 & 0xf8ff) == 0x10ff)
		return HOTSPOT_SOME_TARGET;
	return arch_ends_in_indirect_call(code) ? HOTSPOT_SOME_TARGET : 0;
}

/* The size of the ModRM byte that starts @code, with all that it announces. */
static __always_inline __u32 x86_operand_size(__u64 code)
{
	__u32 mode = code >> 6 & 3, base = code & 7;

	if (mode == 3)
		return 1;
	return 1 + (base == 4) + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static __always_inline struct hotspot_insn arch_hotspot_decode(__u64 code)
{
	__u32 rex = (code & 0xf0) == 0x40, vex;
	__u64 rest = code >> 8 * rex;
	__u8 opcode = rest;

	if ((__u8)code == X86_POP_RBP)
		return (struct hotspot_insn){ .is_epilogue = true };
	if ((opcode & 0xf0) == 0x50) /* push, pop */
		return (struct hotspot_insn){ .size = rex + 1, .popped = opcode & 8 ? 8 : -8 };
	if ((code & 0xfffdff) == 0xc48148 ||
	    (code & 0xfffdff) == 0xec8148) { /* add, sub $n, %rsp */
		__s32 bytes = opcode & 2 ? (__s8)(code >> 24) : (__s32)(code >> 24);

		return (struct hotspot_insn){ .size = opcode & 2 ? 4 : 7,
					      .popped = code >> 16 & 8 ? -bytes : bytes };
	}
	switch (opcode) {
	case 0x89: /* mov, lea */
	case 0x8b:
	case 0x8d:
		return (struct hotspot_insn){ .size = rex + 1 + x86_operand_size(rest >> 8) };
	case 0x62: /* a vector's move, or vzeroupper */
	case 0xc4:
	case 0xc5:
		vex = opcode == 0x62 ? 5 : opcode == 0xc4 ? 4 : 3;
		return (struct hotspot_insn){ .size = vex +
						      ((code & 0xffffff) == 0x77f8c5 ?
							       0 :
							       x86_operand_size(code >> 8 * vex)) };
	case 0xe8: /* call */
		return (struct hotspot_insn){ .size = 5 };
	case 0xe9:
		return (struct hotspot_insn){ .jump = 5 + (__s32)(rest >> 8) };
	case 0xeb:
		return (struct hotspot_insn){ .jump = 2 + (__s8)(rest >> 8) };
	default:
		return (struct hotspot_insn){};
	}
}

static __always_inline __s32 arch_hotspot_branch(__u64 code)
{
	if ((code & 0xf0) == 0x70 || (__u8)code == 0xeb)
		return 2 + (__s8)(code >> 8);
	if ((code & 0xf0ff) == 0x800f)
		return 6 + (__s32)(code >> 16);
	return (__u8)code == 0xe9 ? 5 + (__s32)(code >> 8) : 0;
}

static __always_inline bool arch_hotspot_is_ret(__u64 code)
{
	return (__u8)code == 0xc3;
}

/* add $n, %rsp; pop %rbp */
static __always_inline bool arch_hotspot_is_epilogue(__u64 code)
{
	return (code & 0xff00ffffff) == 0x5d00c48348 ||
	       (code & 0xffff000000ffffff) == 0x5d00000000c48148;
}

/* test %eax, (...) */
static __always_inline bool arch_hotspot_is_poll(__u64 code)
{
	return (code & 0xb8ff) == 0x0085 || (code & 0xb8ffff) == 0x008541;
}

/* mov n(%r15), %rsp */
static __always_inline __u32 arch_hotspot_thread_field(__u64 code)
{
	return (code & 0xffffff) == 0xa78b49 ? (__u16)(code >> 24) : 0;
}

#define arch_hotspot_leaf_return(w, r) stack_word(w, (r)[ARCH_REG_SP])

/* Whether the frame holds only the saved %rbp: between its push and the sub, or at its pop. */
static __always_inline bool x86_hotspot_has_bare_record(__u64 before, __u64 code)
{
	bool grows = (code & 0xfffdff) == 0xec8148; /* sub $n, %rsp */
	bool links = (code & 0xffffff) == 0xec8b48 || (code & 0xffffff) == 0xe58948;

	if ((__u8)code == X86_POP_RBP)
		return true;
	if (before >> 56 == 0x55)
		return grows || links;
	return grows && (before >> 32 == 0xec8b4855 || before >> 32 == 0xe5894855);
}

/*
 * A whole frame is aligned, and a call leaves the stack pointer unaligned. The body may push a few
 * words too, as JDK 8 does for Math.pow().
 */
static __always_inline bool arch_hotspot_guess_compiled(struct interp_walker *w, const __u64 *r,
							__u64 code)
{
	__u64 sp = r[ARCH_REG_SP], size = w->hotspot.frame_size, pc;

	if (sp % STACK_ALIGNMENT) {
		/* After a sub of 8, the word there may be left from this method's last call. */
		pc = stack_word(w, sp);
		hotspot_guess(w, pc, sp + 8, r[ARCH_REG_FP],
			      pc - w->hotspot.block < hotspot_block_size(w) ? HOTSPOT_TARGETED : 0);
		hotspot_guess_whole(w, 8);
		hotspot_guess_whole(w, 24);
		return false;
	}
	if (x86_hotspot_has_bare_record(hotspot_code_before(w, 0), code)) {
		hotspot_guess_record(w, sp, 0);
		return false;
	}
	/* mov %rbp, n(%rsp), with which a small frame's prologue ends */
	if ((code & 0xff3fffff) == 0x242c8948 && hotspot_is_in_prologue(w, w->hotspot.frame.pc))
		hotspot_guess(w, stack_word(w, sp + size - 8), sp + size, r[ARCH_REG_FP], 0);
	hotspot_guess_whole(w, 0);
	hotspot_guess_whole(w, 16);
	return true;
}

/* Whether the code before the pc has copied the caller's stack pointer to %r13. */
static __always_inline bool x86_hotspot_has_copied_sp(struct interp_walker *w)
{
	const __u8 *code = (const __u8 *)w->hotspot.code;
	__u32 recent = 0;

#pragma nounroll
	for (__u32 i = 0; i < HOTSPOT_CODE_BEFORE; i++) {
		recent = recent << 8 | code[i];
		/* mov %rsp, %r13 in both encodings; lea 8(%rsp), %r13 */
		if ((recent & 0xffffff) == 0x4c8bec || (recent & 0xffffff) == 0x4989e5 ||
		    recent == 0x4c8d6c24)
			return true;
	}
	return false;
}

/*
 * Most stubs link a frame, and those for virtual calls push nothing. The adapters between the
 * interpreter and compiled code move the return address through %rax, with the caller's stack
 * pointer in %r13. Compiled code may leave an old one there. An exception has its source in %rdx.
 */
static __always_inline void arch_hotspot_guess_stub(struct interp_walker *w, const __u64 *r,
						    __u64 code)
{
	__u64 sp = r[ARCH_REG_SP], fp = r[ARCH_REG_FP], top = stack_word(w, sp);

	if ((__u32)code == 0xec834852) /* push %rdx; sub */
		hotspot_guess(w, r[HOTSPOT_RDX], sp, fp, 0);
	if ((__u8)code == X86_POP_RBP)
		hotspot_guess_record(w, sp, 0);
	if ((__u16)code == 0x8f48) /* a pop into memory, which has just been pushed from there */
		hotspot_guess_whole(w, 8);
	hotspot_guess_link(w, top, sp + 8);
	if (r[HOTSPOT_R13] - sp < STACK_PAGE_SIZE && x86_hotspot_has_copied_sp(w)) {
		hotspot_guess(w, r[HOTSPOT_RAX], r[HOTSPOT_R13], fp, 0);
		hotspot_guess(w, top, r[HOTSPOT_R13], fp, 0);
	}
	hotspot_guess_slot(w, sp);
	hotspot_guess(w, r[HOTSPOT_RAX], sp, fp, 0);
	hotspot_guess_whole(w, 0);
	hotspot_guess(w, r[HOTSPOT_RDX], sp, fp, 0);
}

/*
 * A method is entered with its Method in %rbx and the caller's stack pointer in %r13. The return
 * address is in %rax while the variables are pushed. It leaves with the return address in %r13 and
 * the caller's stack pointer in %rbx. In between, %r13 points into bytecode.
 */
static __always_inline void arch_hotspot_guess_interpreter(struct interp_walker *w, const __u64 *r)
{
	__u64 sp = r[ARCH_REG_SP], fp = r[ARCH_REG_FP], rbx = r[HOTSPOT_RBX], r13 = r[HOTSPOT_R13];
	bool is_entering = r13 - sp < HOTSPOT_MAX_FRAME_SIZE;

	/* Compiled code has just returned, and has left %r13 and the stack as it got them. */
	if (is_entering && w->hotspot.frame.pc - stack_word(w, sp) < X86_RETURN_ENTRY_SIZE)
		return;
	if (rbx - sp < HOTSPOT_MAX_FRAME_SIZE) {
		hotspot_guess(w, r13, rbx, fp, 0);
		hotspot_guess(w, stack_word(w, sp), rbx, fp, 0);
	}
	if (is_entering && fp - sp >= r13 - sp) {
		hotspot_guess(w, stack_word(w, sp), r13, fp, rbx);
		hotspot_guess(w, r[HOTSPOT_RAX], r13, fp, rbx);
		hotspot_guess(w, stack_word(w, sp + 8), r13, fp, rbx);
	} else if (fp - sp < (__u64)-hotspot_bcp_slot(w)) {
		if (!is_entering)
			r13 = stack_word(w, fp + HOTSPOT_SENDER_SP);
		hotspot_guess(w, stack_word(w, fp + 8), r13, stack_word(w, fp), rbx);
	}
}
