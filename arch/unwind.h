/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Unwind rules and tables, which say how to get from a frame to its caller on any architecture.
 *
 * A rule is one row of DWARF call frame information, cut down to what finds the next frame: the
 * canonical frame address (CFA), which becomes the caller's stack pointer, and three registers.
 * Registers have their DWARF numbers, except where an architecture's frame.h says otherwise.
 */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

enum unwind_kind {
	UNWIND_NONE,	    /* no table covers the address */
	UNWIND_CFA,	    /* CFA = cfa_reg + cfa_offset */
	UNWIND_CFA_LOADED,  /* CFA = *(cfa_reg + cfa_offset + 8 * cfa_index) + cfa_addend */
	UNWIND_CFA_CHASED,  /* CFA = **(cfa_reg + cfa_offset) + cfa_addend */
	UNWIND_CFA_PLT,	    /* CFA = cfa_reg + cfa_offset, and 8 more if (pc & 15) >= cfa_addend */
	UNWIND_INFERRED,    /* as UNWIND_CFA, but worked out from the code, which no FDE covers */
	UNWIND_ANY_STACK,   /* as UNWIND_CFA, by a frame pointer that may lead to another stack */
	UNWIND_HANDOVER,    /* as UNWIND_CFA, to a copy of the return address: see eh_return.h */
	UNWIND_SIGNAL,	    /* the signal frame at SP + cfa_offset holds every register */
	UNWIND_GO,	    /* Go's runtime knows the caller: see arch/go_frames.h */
	UNWIND_BRIDGE,	    /* a runtime's walker knows the caller: see bpf/unwind/bridge.h */
	UNWIND_OUTERMOST,   /* an entry point: there is no caller */
	UNWIND_UNSUPPORTED, /* the table says something that a rule cannot */
};

/* Added to a kind if user space has worked the rule out: see bpf/unwind/learned.h. */
#define UNWIND_LEARNED 0x10

/*
 * Added to a kind if the code is in no file and its process has a known JIT compiler. Such a rule
 * holds for one frame only: see bpf/unwind/jit.h.
 */
#define UNWIND_GENERATED 0x20

/* Added to the kind of a rule that did not come from a table, and so deserves less trust. */
#define UNWIND_GUESSED 0x80

/* Added if its CFA is only a lower bound of the caller's stack pointer. */
#define UNWIND_LOSES_SP 0x40

#define unwind_kind_of(rule) ((rule)->kind & (UNWIND_LEARNED - 1))

/* A guessed frame that is larger than a whole default stack is taken to be wrong. */
#define MAX_GUESSED_FRAME_SIZE (8 << 20)

/* The registers that are followed from frame to frame, besides the stack pointer. */
enum unwind_column {
	UNWIND_FP,  /* the frame pointer */
	UNWIND_AUX, /* one more callee-saved register on which a CFA may be based */
	UNWIND_RA,  /* the return address */
	UNWIND_NR_COLUMNS,
};

enum unwind_where {
	UNWIND_SAME,   /* still in its own register */
	UNWIND_AT_CFA, /* in memory at CFA + offset */
	UNWIND_AT_FP,  /* in memory at this frame's frame pointer + offset */
	UNWIND_IN_REG, /* in the register whose number is offset */
	UNWIND_LOST,
};

/* Where the caller's value of a register is. */
struct unwind_save {
	__u32 where : 4; /* enum unwind_where */
	__s32 offset : 28;
};

#define UNWIND_NO_REG 0xff

#define STACK_ALIGNMENT 16
#define FRAME_RECORD_SIZE 16 /* a saved frame pointer, and then the return address */

/* Fields that a kind does not use are 0, so that equal rules are equal bytes. */
struct unwind_rule {
	__u8 kind; /* enum unwind_kind */
	__u8 cfa_reg;
	__u8 cfa_index; /* a register, or UNWIND_NO_REG */
	__u8 cfa_addend;
	__s32 cfa_offset;
	struct unwind_save save[UNWIND_NR_COLUMNS];
};

/* Enough for 32 general registers and a link register that is not one of them. */
#define UNWIND_NR_REGS 33

struct unwind_regs {
	__u64 pc;
	__u64 r[UNWIND_NR_REGS];
};

/* What the code at an address shows of its frame, where no table covers it. */
enum unwind_hint {
	HINT_NONE,
	HINT_NO_FRAME,	  /* a first or last instruction: the frame is as the call left it */
	HINT_SIGRETURN,	  /* the trampoline that a signal handler returns to */
	HINT_SAVED_AT_SP, /* the return address is saved, and the stack pointer leads to it */
};

/* What an instruction shows about whether the frame has been popped, where tables omit that. */
enum epilogue_clue {
	EPILOGUE_MAYBE, /* look at the next instruction */
	EPILOGUE_YES,	/* the instruction returns */
	EPILOGUE_NO,	/* the instruction cannot come after the pop */
};

/* A rule is stored as 32-bit words, like the rest of a table. */
#define UNWIND_RULE_WORDS (sizeof(struct unwind_rule) / sizeof(__u32))

/*
 * A file's unwind table is three consecutive arrays of 32-bit words:
 *
 *   pages[nr_pages + 1]   for each KiB of addresses from the table's base, its first row
 *   rows[nr_rows]         sorted by address; a row applies up to the next row's address
 *   rules[nr_rules]       each UNWIND_RULE_WORDS long; rule 0 is UNWIND_NONE
 *
 * From the top down, a row has its offset in its page, a bit that is set where a function starts,
 * and the number of its rule. The first row is at the base itself, and the last has rule 0.
 * To look up an address, find the first row of its page that is above the address, and take the row
 * before that. Pages are small so that such a search touches only two or three cache lines.
 */
#define UNWIND_PAGE_SHIFT 10
#define UNWIND_PAGE_SIZE (1U << UNWIND_PAGE_SHIFT)
#define UNWIND_ROW_FUNCTION (1U << 15)
#define UNWIND_MAX_RULES (1U << 15)

#define unwind_row(offset, bits) ((__u32)(offset) % UNWIND_PAGE_SIZE << 16 | (bits))
#define unwind_row_address(row) ((row) >> 16)
#define unwind_row_rule(row) ((row) & (UNWIND_MAX_RULES - 1))
