// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/unwind/gaps.h"

#include "effects.h"

/*
 * Reading the padding after every function means reading the whole text. In a text larger than
 * this, the gaps that may be mere padding are skipped.
 */
#define MAX_TEXT_READ_WHOLE (8 * MiB)
#define MAX_FUNCTION_ALIGNMENT 64

/* Bounds the inference's time. Real code needs one instruction decoded for every three bytes. */
#define MAX_DECODED_PER_BYTE 1
#define MIN_DECODED_LIMIT (1U << 18)

/* Bounds the inference's memory. Results that are dropped can be computed again. */
#define MAX_REMEMBERED_RESULTS (1U << 16)

void unwind_gaps_deinit(struct unwind_gaps *gaps)
{
	vec_deinit(&gaps->list);
	vec_deinit(&gaps->code);
	inference_reset(&gaps->inference);
}

/* Padding is shorter than the alignment of the function that follows it. */
static bool may_be_padding(struct range gap)
{
	return gap.end - gap.start < min(gap.end & -gap.end, (u64)MAX_FUNCTION_ALIGNMENT);
}

static bool move_window(struct unwind_gaps *gaps, u64 address)
{
	u64 size = elf_copy_address(gaps->file, gaps->window_bytes, address,
				    sizeof(gaps->window_bytes));

	gaps->window = (struct range){ address, address + size };
	return size;
}

void unwind_gaps_add(struct unwind_gaps *gaps, struct range range)
{
	u64 start = max(range.start, gaps->text.start), end = min(range.end, gaps->text.end);
	struct gap gap = { { start, start }, gaps->code.count };

	if (start >= end ||
	    (gaps->text.end - gaps->text.start > MAX_TEXT_READ_WHOLE && may_be_padding(range)))
		return;
	while (gap.range.end < end && gaps->code.count < MAX_GAP_BYTES) {
		u64 from = gap.range.end;

		if (!range_holds(gaps->window, from, 1) && !move_window(gaps, from))
			break;
		gap.range.end = min(end, gaps->window.end);
		vec_append(&gaps->code, gaps->window_bytes + (from - gaps->window.start),
			   gap.range.end - from);
	}
	if (gap.range.start < gap.range.end)
		vec_push(&gaps->list, gap);
}

static const u8 *code_of(const struct unwind_gaps *gaps, const struct gap *gap, u64 address)
{
	return gaps->code.items + gap->position + (address - gap->range.start);
}

static enum code_kind read_code(void *context, u64 address, const u8 **code)
{
	const struct unwind_gaps *gaps = context;
	const struct gap *list = gaps->list.items;
	size_t index = gaps->next;

	if (!range_holds(list[index].range, address, 1))
		index = partition_point(gaps->list.count, i, list[i].range.end <= address);
	if (index == gaps->list.count || address < list[index].range.start)
		return gaps->is_entry(gaps->context, address) ? CODE_FUNCTION : CODE_FOREIGN;
	*code = code_of(gaps, &list[index], address);
	return CODE_READ;
}

/* Data in the text can yield any number of inferred rules, so half is kept for the FDEs' rules. */
static bool has_room(const struct unwind_builder *builder)
{
	return builder->rules.count < UNWIND_MAX_RULES / 2;
}

/*
 * Code that never returns gives the inference no return to work back from. But if its prologue
 * points the frame pointer at the saved frame pointer, then the frame-pointer rule holds for all
 * the code that is reachable from that prologue.
 */
struct prologue {
	bool has_saved;
	s64 saved_at;	  /* the saved frame pointer's offset from SP */
	u64 reach;	  /* the last address that is known to run with that frame pointer, or 0 */
	bool in_epilogue; /* FP is restored, but a branch may lead to code beyond the return */
};

static void follow_prologue(struct prologue *prologue, const struct insn *insn, u64 address)
{
	if (address > prologue->reach)
		prologue->reach = 0;
	prologue->in_epilogue |= insn_writes(insn, ARCH_REG_FP);
	for (const struct insn_effect *e = insn->effects; e < insn->effects + insn->nr_effects;
	     e++) {
		if (e->base != ARCH_REG_SP)
			continue;
		if (e->type == EFFECT_STORE && e->reg == ARCH_REG_FP) {
			prologue->has_saved = true;
			prologue->saved_at = e->offset;
		} else if (e->type == EFFECT_SET && e->reg == ARCH_REG_SP) {
			prologue->saved_at -= e->offset;
		} else if (e->type == EFFECT_SET && e->reg == ARCH_REG_FP && prologue->has_saved &&
			   e->offset == prologue->saved_at) {
			prologue->reach = address;
			prologue->in_epilogue = false;
		}
	}
	prologue->has_saved &= insn->flow == FLOW_NEXT;
	if (prologue->in_epilogue && (insn->flow == FLOW_JUMP || insn_ends_function(insn))) {
		prologue->in_epilogue = false;
		return;
	}
	/* An epilogue has no calls or branches, so FP has been put to another use. */
	if (prologue->in_epilogue && insn->flow != FLOW_NEXT)
		prologue->reach = 0;
	if (!prologue->reach || prologue->in_epilogue)
		return;
	if (insn->flow == FLOW_NEXT || insn->flow == FLOW_CALL || insn->flow == FLOW_BRANCH)
		prologue->reach = max(prologue->reach, address + insn->size);
	if (insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH)
		prologue->reach = max(prologue->reach, address + insn->target);
}

static struct unwind_rule find_rule(struct unwind_gaps *gaps, struct prologue *prologue,
				    u64 address)
{
	struct unwind_rule rule;

	if (gaps->inference.nr_results > MAX_REMEMBERED_RESULTS ||
	    gaps->inference.blocks.count > MAX_REMEMBERED_RESULTS)
		inference_reset(&gaps->inference);
	if (infer_rule(&gaps->inference, address, &rule)) {
		/*
		 * There is no frame here, so the last call does not return and this is the next
		 * function.
		 */
		if (!prologue->in_epilogue && rule.cfa_reg == ARCH_REG_SP &&
		    rule.cfa_offset == ARCH_RULE_NO_FRAME.cfa_offset)
			prologue->reach = 0;
		return rule;
	}
	if (ARCH_HAS_BACK_CHAIN || address > prologue->reach || prologue->in_epilogue)
		return (struct unwind_rule){ .kind = UNWIND_NONE };
	rule = ARCH_RULE_NO_TABLE;
	rule.kind = UNWIND_INFERRED;
	return rule;
}

/* Most gaps are no-ops or traps that end at the next function. A search finds no rule for them. */
static bool is_padding(const struct unwind_gaps *gaps, const struct gap *gap, u64 address)
{
	struct insn insn;

	for (; address < gap->range.end; address += insn.size) {
		arch_decode(code_of(gaps, gap, address), &insn);
		if (insn.nr_effects || (insn.flow != FLOW_NEXT && insn.flow != FLOW_TRAP))
			return false;
	}
	return address == gap->range.end;
}

static void compile_gap(struct unwind_gaps *gaps, const struct gap *gap,
			struct unwind_builder *builder)
{
	u64 address = round_up(gap->range.start, ARCH_INSN_ALIGNMENT);
	struct prologue prologue = {};
	bool has_begun = false;

	if (is_padding(gaps, gap, address))
		return;
	while (address < gap->range.end) {
		struct range rest = { address, gap->range.end };
		struct unwind_rule rule = { .kind = UNWIND_NONE };
		struct insn insn;

		if (has_room(builder))
			rule = find_rule(gaps, &prologue, address);
		if (!has_begun && rule.kind != UNWIND_NONE) {
			unwind_builder_begin(builder, rest);
			has_begun = true;
		}
		if (has_begun)
			unwind_builder_add(builder, rest, &rule);
		arch_decode(code_of(gaps, gap, address), &insn);
		follow_prologue(&prologue, &insn, address);
		address += insn.size;
	}
}

void unwind_gaps_compile(struct unwind_gaps *gaps, u64 address, struct unwind_builder *builder)
{
	if (!gaps->inference.read) {
		gaps->inference = (struct inference){
			.read = read_code,
			.context = gaps,
			.max_decoded = MIN_DECODED_LIMIT + MAX_DECODED_PER_BYTE * gaps->code.count
		};
		memset(vec_extend(&gaps->code, INSN_MAX_READ), 0, INSN_MAX_READ);
	}
	for (; gaps->next < gaps->list.count && gaps->list.items[gaps->next].range.start < address;
	     gaps->next++)
		compile_gap(gaps, &gaps->list.items[gaps->next], builder);
}
