// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/loader/prune.h"

/*
 * What is known of the registers at one instruction. Only values that come from the constants are
 * followed. An immediate may be one that the kernel has yet to relocate.
 */
struct registers {
	u16 numbers;  /* a bit for each register that holds its value */
	u16 pointers; /* the same, for values that are offsets into the constants */
	u32 values[MAX_BPF_REG];
};

/* How an instruction can be left. An instruction that is never reached has no mark. */
enum mark {
	REACHED = 1,
	FALLS_THROUGH = 2,
	JUMPS = 4,
};

struct pruner {
	const struct bpf_insn *insns;
	struct constants constants;
	u8 *marks;
	u32 *states; /* for a target of jumps or calls: its index in @known, plus one */
	VEC(struct registers) known;
	VEC(u32) pending;
};

static bool is_jump(const struct bpf_insn *insn)
{
	return (BPF_CLASS(insn->code) == BPF_JMP || BPF_CLASS(insn->code) == BPF_JMP32) &&
	       BPF_OP(insn->code) != BPF_CALL && BPF_OP(insn->code) != BPF_EXIT;
}

static void forget(struct registers *regs, u32 mask)
{
	regs->numbers &= ~mask;
	regs->pointers &= ~mask;
}

/* Keeps what holds on every path to @target, and visits it again if that is less than before. */
static void reach(struct pruner *pruner, u32 target, const struct registers *regs)
{
	struct registers *old, before;

	if (!pruner->states[target]) {
		vec_push(&pruner->known, *regs);
		pruner->states[target] = pruner->known.count;
		vec_push(&pruner->pending, target);
		return;
	}
	old = &pruner->known.items[pruner->states[target] - 1];
	before = *old;
	old->numbers &= regs->numbers;
	old->pointers &= regs->pointers;
	for (u32 i = 0; i < MAX_BPF_REG; i++)
		if (old->values[i] != regs->values[i])
			forget(old, 1U << i);
	if (old->numbers != before.numbers || old->pointers != before.pointers)
		vec_push(&pruner->pending, target);
}

/* Returns false unless @insn loads a number of up to 32 bits from the constants. */
static bool load_constant(const struct pruner *pruner, const struct bpf_insn *insn,
			  const struct registers *regs, u32 *value)
{
	size_t offset = (size_t)regs->values[insn->src_reg] + insn->off, size = 0;
	u64 loaded = 0;

	if (BPF_CLASS(insn->code) != BPF_LDX || BPF_MODE(insn->code) != BPF_MEM ||
	    !(regs->pointers >> insn->src_reg & 1))
		return false;
	size = (const u8[]){
		[BPF_W] = 4, [BPF_H] = 2, [BPF_B] = 1, [BPF_DW] = 8
	}[BPF_SIZE(insn->code)];
	if (offset > pruner->constants.size || size > pruner->constants.size - offset)
		return false;
	memcpy(&loaded, (const char *)pruner->constants.data + offset, size);
	*value = loaded;
	return *value == loaded;
}

/* Applies an instruction that is not a jump. */
static void execute(const struct pruner *pruner, const struct bpf_insn *insn,
		    struct registers *regs)
{
	struct registers before = *regs;
	u32 *value = &regs->values[insn->dst_reg], bit = 1U << insn->dst_reg;

	if (insn_is_call(insn)) {
		forget(regs, (1U << BPF_REG_6) - 1);
		return;
	}
	if (BPF_CLASS(insn->code) == BPF_ST || BPF_CLASS(insn->code) == BPF_STX) {
		if (BPF_MODE(insn->code) != BPF_MEM) /* an atomic operation may fetch */
			forget(regs, 1U << BPF_REG_0 | 1U << insn->src_reg);
		return;
	}

	forget(regs, bit);
	if (insn_is_wide(insn) && insn->src_reg == BPF_PSEUDO_MAP_VALUE &&
	    (u32)insn->imm == pruner->constants.map) {
		regs->pointers |= bit;
		*value = insn[1].imm;
	} else if (insn->code == (BPF_ALU64 | BPF_MOV | BPF_X) && !insn->off) {
		regs->numbers |= (before.numbers >> insn->src_reg & 1) << insn->dst_reg;
		regs->pointers |= (before.pointers >> insn->src_reg & 1) << insn->dst_reg;
		*value = before.values[insn->src_reg];
	} else if (load_constant(pruner, insn, &before, value)) {
		regs->numbers |= bit;
	}
}

/* Returns the ways out of a jump, as marks. */
static u8 decide(const struct bpf_insn *insn, const struct registers *regs)
{
	u8 op = BPF_OP(insn->code);

	if (op == BPF_JA)
		return JUMPS;
	if ((op != BPF_JEQ && op != BPF_JNE) || BPF_SRC(insn->code) != BPF_K || insn->imm < 0 ||
	    !(regs->numbers >> insn->dst_reg & 1))
		return JUMPS | FALLS_THROUGH;
	return (regs->values[insn->dst_reg] == (u32)insn->imm) == (op == BPF_JEQ) ? JUMPS :
										    FALLS_THROUGH;
}

/* Follows straight-line code from @index, up to the next instruction with a state of its own. */
static void visit(struct pruner *pruner, u32 index)
{
	struct registers regs = pruner->known.items[pruner->states[index] - 1];

	do {
		const struct bpf_insn *insn = &pruner->insns[index];
		u8 ways = is_jump(insn) ? decide(insn, &regs) : FALLS_THROUGH;

		pruner->marks[index++] |= REACHED | ways;
		if (ways & JUMPS)
			reach(pruner, index + insn->off, &regs);
		if (!(ways & FALLS_THROUGH) || insn->code == (BPF_JMP | BPF_EXIT))
			return;
		if (insn_has_function(insn))
			reach(pruner, index + insn->imm, &(struct registers){});
		if (!is_jump(insn))
			execute(pruner, insn, &regs);
		if (insn_is_wide(insn))
			pruner->marks[index++] |= REACHED;
	} while (!pruner->states[index]);
	reach(pruner, index, &regs);
}

/* Returns instruction @index as it is in the program, where it has moved to @places[@index]. */
static struct bpf_insn move_insn(const struct pruner *pruner, const u32 *places, u32 index)
{
	struct bpf_insn insn = pruner->insns[index];
	u8 marks = pruner->marks[index];
	u32 next = places[index] + 1;

	if (insn_has_function(&insn))
		insn.imm = (s32)(places[index + 1 + insn.imm] - next);
	if (!is_jump(&insn))
		return insn;
	insn.off = (s16)(marks & JUMPS ? places[index + 1 + insn.off] - next : 0);
	if (marks & JUMPS && marks & FALLS_THROUGH)
		return insn;
	return (struct bpf_insn){ .code = BPF_JMP | BPF_JA, .off = insn.off };
}

static int by_first_word(const void *a, const void *b)
{
	return compare(*(const u32 *)a, *(const u32 *)b);
}

static void move_records(struct bytecode_records *to, const struct bytecode_records *from,
			 const u8 *marks, const u32 *places)
{
	size_t words = to->record_words = from->record_words;

	for (size_t i = 0; i < from->words.count; i += words) {
		const u32 *record = &from->words.items[i];

		if (!marks[*record])
			continue;
		vec_push(&to->words, places[*record]);
		vec_append(&to->words, record + 1, words - 1);
	}
	if (to->words.count)
		qsort(to->words.items, to->words.count / words, words * sizeof(u32), by_first_word);
}

void prune_code(struct bytecode *program, const struct bytecode *all, u32 entry,
		struct constants constants)
{
	u32 count = all->insns.count, kept = 0;
	u8 *marks __free = xcalloc(count, sizeof(*marks));
	u32 *states __free = xcalloc(count, sizeof(*states));
	u32 *places __free = xcalloc(count, sizeof(*places));
	struct pruner pruner = {
		.insns = all->insns.items, .constants = constants, .marks = marks, .states = states
	};

	reach(&pruner, entry, &(struct registers){});
	while (pruner.pending.count)
		visit(&pruner, pruner.pending.items[--pruner.pending.count]);

	*program = (struct bytecode){};
	for (u32 i = 0; i < count; i++)
		if (marks[(entry + i) % count])
			places[(entry + i) % count] = kept++;
	vec_extend(&program->insns, kept);
	for (u32 i = 0; i < count; i++)
		if (marks[i])
			program->insns.items[places[i]] = move_insn(&pruner, places, i);
	for (enum bytecode_table i = 0; i < NR_BYTECODE_TABLES; i++)
		move_records(&program->tables[i], &all->tables[i], marks, places);
	vec_deinit(&pruner.known);
	vec_deinit(&pruner.pending);
}
