/* SPDX-License-Identifier: BSD-2-Clause */
/* Splits an x86-64 instruction into its fields, as volume 2 of Intel's manual lays them out. */
#pragma once

#include <string.h>

#include "arch/insn.h"

#define X86_MAX_SIZE 15
#define X86_ESCAPED 0x100 /* added to an opcode that follows 0f */
#define X86_VECTOR 0x200  /* stands for every opcode of the other maps, and of VEX and EVEX */

#define X86_REX_W 8
#define X86_REX_R 4
#define X86_REX_X 2
#define X86_REX_B 1

/* Registers have the numbers of the encoding here, not DWARF's. */
#define X86_RSP 4
#define X86_RBP 5
#define X86_RIP 16
#define X86_NO_BASE 17 /* also for an address that has an index */

struct x86_fields {
	__u8 size;
	__u8 rex;
	__u16 opcode;
	__u8 reg;	 /* a register; or in its low three bits, more of the opcode */
	__u8 rm;	 /* a register, or the base of an address */
	bool is_address; /* @rm is the base of an address */
	__s32 displacement;
	__s32 immediate;
};

/*
 * What follows each opcode:
 *
 *   .  nothing         m  ModRM              p  it is a prefix      x  it is invalid
 *   b  a byte          B  ModRM and a byte   w  two bytes           e  three bytes
 *   z  two or four     Z  ModRM and those    d  four                a  an absolute address
 *   v  two to eight    g  ModRM, and for the two forms of test an immediate
 */
/* clang-format off */
static const char x86_operands[2 * 256 + 1] =
	"mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
	"pppppppppppppppp" "................" "xxxmppppzZbB...." "bbbbbbbbbbbbbbbb"
	"BZxBmmmmmmmmmmmm" "..........x....." "aaaa....bz......" "bbbbbbbbvvvvvvvv"
	"BBw.xxBZe.w..bx." "mmmmxxx.mmmmmmmm" "bbbbbbbbddxb...." "p.pp..gg......mm"
	/* after 0f */
	"mmmmx.....x.xm.B" "mmmmmmmmmmmmmmmm" "mmmmxxxxmmmmmmmm" "......x.xxxxxxxx"
	"mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmxxmmmm"
	"dddddddddddddddd" "mmmmmmmmmmmmmmmm" "...mBmmm...mBmmm" "mmmmmmmmmmBmmmmm"
	"mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
/* clang-format on */

/* Reads a little-endian number of @size bytes, of which the first four count. */
static inline __s32 x86_read_signed(const __u8 **code, int size)
{
	__u32 word;

	memcpy(&word, *code, sizeof(word));
	*code += size;
	return size ? signed_bits(word, 0, size < 4 ? 8 * size : 32) : 0;
}

/* Returns the letter of x86_operands for the opcode. */
static inline char x86_read_opcode(const __u8 **code, struct x86_fields *fields)
{
	const __u8 *at = *code;
	int map, prefix_size;

	if (at[0] == 0xc5 || at[0] == 0xc4 || at[0] == 0x62) {
		prefix_size = at[0] == 0xc5 ? 2 : at[0] == 0xc4 ? 3 : 4;
		map = at[0] == 0xc5 ? 1 : at[1] & 7;
	} else if (at[0] == 0x0f && (at[1] == 0x38 || at[1] == 0x3a)) {
		prefix_size = 2;
		map = at[1] == 0x38 ? 2 : 3;
	} else {
		fields->opcode = at[0] == 0x0f ? X86_ESCAPED + at[1] : at[0];
		*code += 1 + (at[0] == 0x0f);
		return x86_operands[fields->opcode];
	}
	fields->opcode = X86_VECTOR;
	*code += prefix_size + 1;
	if (map == 3 || (map == 1 && x86_operands[X86_ESCAPED + at[prefix_size]] == 'B'))
		return 'B';
	return map == 1 && at[prefix_size] == 0x77 ? '.' : 'm'; /* vzeroupper */
}

static inline void x86_read_modrm(const __u8 **code, struct x86_fields *fields)
{
	__u8 modrm = *(*code)++, mode = modrm >> 6, base = modrm & 7;
	bool has_sib = mode != 3 && base == X86_RSP, has_index = false;

	if (has_sib) {
		__u8 sib = *(*code)++;

		base = sib & 7;
		has_index = (sib >> 3 & 7) != X86_RSP || fields->rex & X86_REX_X;
	}
	fields->reg = (modrm >> 3 & 7) | (fields->rex & X86_REX_R ? 8 : 0);
	fields->rm = has_index ? X86_NO_BASE : base | (fields->rex & X86_REX_B ? 8 : 0);
	fields->is_address = mode != 3;
	if (mode == 0 && base == X86_RBP) {
		fields->rm = has_sib ? X86_NO_BASE : X86_RIP;
		mode = 2;
	}
	fields->displacement = x86_read_signed(code, mode == 1 ? 1 : mode == 2 ? 4 : 0);
}

static inline int x86_immediate_size(char operands, const struct x86_fields *fields, bool is_16_bit,
				     bool has_short_address)
{
	int word = is_16_bit && !(fields->rex & X86_REX_W) ? 2 : 4;

	switch (operands) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'd':
		return 4;
	case 'z':
	case 'Z':
		return word;
	case 'v':
		return fields->rex & X86_REX_W ? 8 : word;
	case 'a':
		return has_short_address ? 4 : 8;
	case 'g':
		return fields->reg % 8 > 1 ? 0 : fields->opcode == 0xf6 ? 1 : word;
	default:
		return 0;
	}
}

/* Returns false if the bytes are not a valid instruction. */
static inline bool x86_read_fields(const __u8 *start, struct x86_fields *fields)
{
	bool is_16_bit = false, has_short_address = false;
	const __u8 *code = start;
	char operands;

	*fields = (struct x86_fields){};
	for (; x86_operands[*code] == 'p' && code - start < X86_MAX_SIZE - 1; code++) {
		is_16_bit |= *code == 0x66;
		has_short_address |= *code == 0x67;
		fields->rex = *code >> 4 == 4 ? *code : 0;
	}
	operands = x86_read_opcode(&code, fields);
	if (operands == 'm' || operands == 'B' || operands == 'Z' || operands == 'g')
		x86_read_modrm(&code, fields);
	fields->immediate = x86_read_signed(
		&code, x86_immediate_size(operands, fields, is_16_bit, has_short_address));
	fields->size = code - start;
	return operands != 'x' && operands != 'p' && fields->size <= X86_MAX_SIZE;
}
