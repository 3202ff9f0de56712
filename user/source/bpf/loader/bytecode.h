/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The instructions of the BPF object, and of one program that is cut out of them.
 *
 * bytecode_link() resolves the object's relocations once. Calls then have relative targets, as the
 * kernel wants them, and an instruction that refers to a map holds that map's index in the place of
 * a descriptor.
 */
#pragma once

#include <bpf/libbpf.h>

#include "base/vec.h"

/* The tables of .BTF.ext, in the order of its header. */
enum bytecode_table {
	TABLE_OF_FUNCTIONS,   /* struct bpf_func_info */
	TABLE_OF_SOURCE,      /* struct bpf_line_info */
	TABLE_OF_FIELD_RELOS, /* struct bpf_core_relo */
	NR_BYTECODE_TABLES,
};

struct bytecode {
	VEC(struct bpf_insn) insns;
	struct bytecode_records {
		VEC(u32) words; /* each record starts with the index of its instruction */
		u32 record_words;
	} tables[NR_BYTECODE_TABLES];
};

/* Links all code of the ELF @image, which libbpf has opened as @object and found to be sound. */
void bytecode_link(struct bytecode *code, const struct bpf_object *object, const void *image,
		   size_t size);
void bytecode_deinit(struct bytecode *code);

/* Returns the index of the first instruction of the function @name, which must exist. */
u32 bytecode_find_function(const struct bytecode *code, const struct btf *btf, const char *name);

static inline bool insn_is_wide(const struct bpf_insn *insn)
{
	return insn->code == (BPF_LD | BPF_IMM | BPF_DW);
}

static inline bool insn_is_call(const struct bpf_insn *insn)
{
	return insn->code == (BPF_JMP | BPF_CALL);
}

/* Whether @insn calls a function of the object, or takes the address of one. */
static inline bool insn_has_function(const struct bpf_insn *insn)
{
	return (insn_is_call(insn) && insn->src_reg == BPF_PSEUDO_CALL) ||
	       (insn_is_wide(insn) && insn->src_reg == BPF_PSEUDO_FUNC);
}

static inline bool insn_has_map(const struct bpf_insn *insn)
{
	return insn_is_wide(insn) &&
	       (insn->src_reg == BPF_PSEUDO_MAP_FD || insn->src_reg == BPF_PSEUDO_MAP_VALUE);
}

/* The position of @map among the maps of @object. */
u32 bytecode_map_index(const struct bpf_object *object, const struct bpf_map *map);
