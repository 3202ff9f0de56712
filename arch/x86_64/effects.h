/* SPDX-License-Identifier: BSD-2-Clause */
/* What x86-64 instructions do to a frame. arch/README.md says what each name here means. */
#pragma once

#include "encoding.h"
#include "frame.h"

#define ARCH_FRAME_REGISTERS (1ULL << ARCH_REG_SP | 1ULL << ARCH_REG_FP)
#define ARCH_LIBGCC_CONTEXT_RA 152

/* A slot that no register has, through which a push or a pop copies memory. */
#define X86_TEMPORARY 16

static inline __u8 x86_slot(__u8 reg)
{
	static const __u8 first_slots[8] = { 0, 2, 1, 3, ARCH_REG_SP, ARCH_REG_FP, 4, 5 };

	return reg < 8 ? first_slots[reg] : arch_reg_from_dwarf(reg);
}

static inline void x86_push(struct insn *insn, __u8 slot)
{
	insn_add(insn, EFFECT_STORE, slot, ARCH_REG_SP, -8);
	insn_add(insn, EFFECT_SET, ARCH_REG_SP, ARCH_REG_SP, -8);
}

static inline void x86_pop(struct insn *insn, __u8 slot)
{
	insn_add(insn, EFFECT_LOAD, slot, ARCH_REG_SP, 0);
	insn_add(insn, EFFECT_SET, ARCH_REG_SP, ARCH_REG_SP, 8);
}

/* A move of all 64 bits is followed, and any other leaves an unknown value. */
static inline void x86_move(struct insn *insn, const struct x86_fields *f, enum effect_type type,
			    __u8 reg, __u8 base, __s32 offset)
{
	if (f->rex & X86_REX_W)
		insn_add(insn, type, reg, base, offset);
	else if (type != EFFECT_STORE)
		insn_clobber(insn, reg);
}

static inline void x86_decode_flow(const struct x86_fields *f, struct insn *insn)
{
	__s32 target = (__s32)((__u32)f->size + (__u32)f->immediate);

	switch (f->opcode) {
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
	case X86_ESCAPED + 0x80 ... X86_ESCAPED + 0x8f:
		insn_go_to(insn, FLOW_BRANCH, target);
		break;
	case 0xe9:
	case 0xeb:
		insn_go_to(insn, FLOW_JUMP, target);
		break;
	case 0xe8:
		insn_go_to(insn, FLOW_CALL, target);
		break;
	case 0xc2:
	case 0xc3:
		insn->flow = FLOW_RETURN;
		break;
	case 0xff:
		if (f->reg % 8 == 2)
			insn->flow = FLOW_CALL;
		else if (f->reg % 8 == 4 && f->rm == X86_RIP) /* jmp through the GOT */
			insn->flow = FLOW_TAIL_CALL;
		else if (f->reg % 8 == 4)
			insn->flow = FLOW_INDIRECT;
		else if (f->reg % 8 >= 3 && f->reg % 8 != 6)
			insn->flow = FLOW_UNKNOWN;
		break;
	/* add %al, (%rax), which is how zeroed memory decodes */
	case 0x00:
		insn->flow = f->is_address && !f->reg && !f->rm ? FLOW_UNKNOWN : FLOW_NEXT;
		break;
	/* enter, and far returns */
	case 0xc8:
	case 0xca:
	case 0xcb:
	case 0xcf:
		insn->flow = FLOW_UNKNOWN;
		break;
	case 0xcc:
	case 0xf4:
	case X86_ESCAPED + 0x0b:
	case X86_ESCAPED + 0xb9:
		insn->flow = FLOW_TRAP;
		break;
	}
}

static inline void x86_decode_effects(const struct x86_fields *f, struct insn *insn)
{
	__u8 reg = x86_slot(f->reg), rm = x86_slot(f->rm), operation = f->reg % 8;
	__u8 in_opcode = x86_slot(f->opcode % 8 | (f->rex & X86_REX_B ? 8 : 0));
	__u8 destination = f->is_address ? UNWIND_NO_REG : rm;

	switch (f->opcode) {
	case 0x50 ... 0x57:
		x86_push(insn, in_opcode);
		break;
	case 0x58 ... 0x5f:
		x86_pop(insn, in_opcode);
		break;
	case 0xff:
		if (operation == 6 && f->is_address)
			insn_add(insn, EFFECT_LOAD, X86_TEMPORARY, rm, f->displacement);
		if (operation == 6)
			x86_push(insn, f->is_address ? X86_TEMPORARY : rm);
		break;
	case 0x68:
	case 0x6a:
	case 0x9c: /* pushf */
		x86_push(insn, UNWIND_NO_REG);
		break;
	case 0x8f:
		x86_pop(insn, f->is_address ? X86_TEMPORARY : rm);
		if (f->is_address)
			insn_add(insn, EFFECT_STORE, X86_TEMPORARY, rm, f->displacement);
		break;
	case 0x9d: /* popf */
		x86_pop(insn, UNWIND_NO_REG);
		break;
	case 0xc9: /* leave */
		insn_add(insn, EFFECT_SET, ARCH_REG_SP, ARCH_REG_FP, 0);
		x86_pop(insn, ARCH_REG_FP);
		break;
	case 0x81:
	case 0x83: /* add, sub, or other arithmetic with a constant, of which 7 is cmp */
		if (operation == 0 || operation == 5)
			x86_move(insn, f, EFFECT_SET, destination, destination,
				 operation ? (__s32)(0 - (__u32)f->immediate) : f->immediate);
		else if (operation != 7)
			insn_clobber(insn, destination);
		break;
	case 0x89: /* mov */
		if (f->is_address)
			x86_move(insn, f, EFFECT_STORE, reg, rm, f->displacement);
		else
			x86_move(insn, f, EFFECT_SET, rm, reg, 0);
		break;
	case 0x8b: /* mov */
		x86_move(insn, f, f->is_address ? EFFECT_LOAD : EFFECT_SET, reg, rm,
			 f->displacement);
		break;
	case 0x8d: /* lea */
		x86_move(insn, f, EFFECT_SET, reg, rm, f->displacement);
		break;
	case 0x87: /* xchg */
		insn_clobber(insn, reg);
		insn_clobber(insn, destination);
		break;
	case 0x91 ... 0x97: /* xchg */
	case 0xb8 ... 0xbf: /* mov of a constant */
		insn_clobber(insn, in_opcode);
		break;
	case X86_ESCAPED + 0x40 ... X86_ESCAPED + 0x4f: /* cmov */
		insn_clobber(insn, reg);
		break;
	default: /* add, or, adc, sbb, and, sub and xor, in either direction */
		if (f->opcode < 0x38 && f->opcode % 8 == 1)
			insn_clobber(insn, destination);
		else if (f->opcode < 0x38 && f->opcode % 8 == 3)
			insn_clobber(insn, reg);
	}
}

/* add, sub or lea, on 64 bits and with no other prefix. */
static inline bool arch_may_allocate(const __u8 *code)
{
	return code[0] == 0x48 && (code[1] == 0x81 || code[1] == 0x83 || code[1] == 0x8d);
}

static inline void arch_decode(const __u8 *code, struct insn *insn)
{
	struct x86_fields fields;

	*insn = (struct insn){ .size = 1, .flow = FLOW_UNKNOWN };
	if (!x86_read_fields(code, &fields))
		return;
	insn->size = fields.size;
	insn->flow = FLOW_NEXT;
	insn->uses_frame = fields.is_address && fields.rm == X86_RBP && fields.displacement < 0 &&
			   (fields.opcode == 0x89 || fields.opcode == 0x8b) &&
			   fields.rex & X86_REX_W;
	/* sub or xor of the register with itself */
	insn->clears_frame = !fields.is_address && fields.reg == X86_RBP && fields.rm == X86_RBP &&
			     ((fields.opcode | 2) == 0x2b || (fields.opcode | 2) == 0x33);
	x86_decode_flow(&fields, insn);
	x86_decode_effects(&fields, insn);
}

/* A call is two to seven bytes long, apart from prefixes. Each size is tried. */
static inline bool arch_ends_in_call(__u64 code)
{
	__u8 bytes[sizeof(code) + INSN_MAX_READ] = {};
	struct insn insn;

	memcpy(bytes, &code, sizeof(code));
	for (int size = 2; size <= 7; size++) {
		const __u8 *start = bytes + sizeof(code) - size;

		if (*start != 0xe8 && *start != 0xff)
			continue;
		arch_decode(start, &insn);
		if (insn.flow == FLOW_CALL && insn.size == size)
			return true;
	}
	return false;
}
