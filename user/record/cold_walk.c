// SPDX-License-Identifier: BSD-2-Clause
#include "record/cold_walk.h"

#include "frame.h"
#include "record/live_code.h"
#include "record/step_check.h"
#include "runtime/jit.h"
#include "symbolize/binary.h"
#include "symbolize/unwind/table.h"

struct unwinder {
	struct unwind_state state;
	const struct unwind_state *first; /* as BPF left it */
	const stack_copy *stack;
	const mapping_list *mappings;
	struct process_jits jits;
	struct arch_signal_context signal_context;
};

static bool read_stack(const stack_copy *stack, u64 address, void *buffer, size_t size)
{
	size_t index = partition_point(stack->count, i,
				       stack->items[i].address + stack->items[i].size <= address);

	for (size_t done = 0; done < size; index++) {
		size_t offset, piece;

		if (index == stack->count)
			return false;
		offset = address + done - stack->items[index].address;
		if (offset >= stack->items[index].size)
			return false;
		piece = min(size - done, stack->items[index].size - offset);
		memcpy((char *)buffer + done, stack->items[index].bytes + offset, piece);
		done += piece;
	}
	return true;
}

static bool unwind_read(struct unwinder *u, u64 address, u64 *value)
{
	return read_stack(u->stack, address, value, sizeof(*value));
}

static bool unwind_read_signal_context(struct unwinder *u, u64 address)
{
	return read_stack(u->stack, address, &u->signal_context, sizeof(u->signal_context));
}

/* Code is read from the file, since the process may have gone. */
static u64 unwind_read_code(struct unwinder *u, u64 address)
{
	const struct mapping *mapping = mapping_at(u->mappings, address);

	if (!mapping || mapping_is_generated(mapping))
		return address == u->first->regs.pc ? u->first->code : 0;
	return binary_code_at(mapping->file->binary, mapping_file_offset(mapping, address));
}

static u64 unwind_read_runtime_code(struct unwinder *u, const struct jit_runtime *jit, u64 address)
{
	return address - jit->start < jit->size ? unwind_read_code(u, address) : 0;
}

static bool unwind_table_rule(struct unwinder *u, u64 address, struct unwind_rule *rule)
{
	const struct mapping *mapping = mapping_at(u->mappings, address);
	const struct unwind_table *table;

	*rule = (struct unwind_rule){ .kind = UNWIND_NONE };
	if (!mapping || mapping_is_generated(mapping) ||
	    range_holds(generated_part(mapping), address, 1)) {
		rule->kind = u->jits.count ? UNWIND_GENERATED : UNWIND_NONE;
		return true;
	}
	mapping->file->unwound = true;
	table = binary_unwind_table(mapping->file->binary);
	if (table && mapping_file_address(mapping, address, &address))
		*rule = *unwind_table_rule_at(table, address);
	return true;
}

#include "bpf/unwind/bridge.h"
#include "bpf/unwind/go_step.h"
#include "bpf/unwind/jit.h"

/* Lists the bridges in the sample's items, of which BPF may have crossed the first few. */
static void find_bridges(struct bridges *bridges, const struct sample *sample)
{
	const struct interp_item *item = sample_items(sample), *end = item + sample->nr_items;
	const struct native_frame *frames = (const void *)&sample->words[sample->nr_kernel];
	struct bridge *open = NULL;

	bridges->count = bridges->next = 0;
	for (size_t i = 0; i < sample->nr_native; i++)
		bridges->next += frames[i].step == STEP_BRIDGED;
	for (; item < end; item++) {
		if (item->type == ITEM_BRIDGE && bridges->count < MAX_BRIDGES) {
			open = &bridges->items[bridges->count++];
			*open = (struct bridge){ item->value, BRIDGE_LOST };
		} else if (item->type == ITEM_ENTRY && open) {
			open->record = item->value;
			open = NULL;
		} else if (item->type == ITEM_RUNTIME) {
			open = NULL;
		}
	}
}

/* Describes the current frame and its caller by @rule, without moving on. */
static bool try_step(const struct unwinder *u, const struct unwind_rule *rule,
		     struct native_frame frames[2])
{
	struct unwinder trial = *u;

	if (unwind_step(&trial, rule, frames) != WALK_ON)
		return false;
	frames[1] = (struct native_frame){ .pc = trial.state.regs.pc - 1,
					   .sp = trial.state.regs.r[ARCH_REG_SP] };
	return true;
}

/* A compiler may have put other code at the address by the time that it is read. */
static bool is_as_sampled(const struct unwinder *u, const struct learner *learner)
{
	u64 pc = u->state.regs.pc;
	struct inference *code =
		live_code_at(learner->process, learner->sample->header.time, INFER_STRICT);

	return pc != u->first->regs.pc || !u->first->code ||
	       inference_code_at(code, pc) == u->first->code;
}

/*
 * The word on top of a frame may be a stale return address. So a jump is not taken for a tail call
 * if the code after it leads to a caller too, by way of a larger frame.
 */
static bool may_stay_in_frame(const struct unwinder *u, struct learner *learner,
			      const struct native_frame frames[2], const struct unwind_rule *tail)
{
	struct native_frame others[2];
	struct unwind_rule rule;

	return tail->cfa_reg == ARCH_REG_SP && tail->cfa_offset == ARCH_RULE_NO_FRAME.cfa_offset &&
	       find_generated_rule(learner->process, learner->sample->header.time, frames,
				   RULE_ASSUMING_SWITCHES, &rule) &&
	       try_step(u, &rule, others) && others[1].sp > frames[1].sp &&
	       is_step_credible(learner, others, RULE_ASSUMING_SWITCHES);
}

/* Keeps the guess in @rule if the code confirms it, or if no other rule passes the checks. */
static void improve_guess(const struct unwinder *u, struct learner *learner,
			  struct unwind_rule *rule)
{
	const struct mapping *mapping = mapping_at(u->mappings, unwind_address(&u->state));
	struct native_frame frames[2];
	struct unwind_rule other;

	if (!mapping || !mapping_is_generated(mapping)) {
		if (u->first->lacks_rule && u->state.regs.pc == u->first->regs.pc)
			learn_nothing(learner, u->first);
		return;
	}
	unwind_allow_stack_switch(rule);
	if (!is_as_sampled(u, learner))
		return;
	other = *rule;
	other.kind &= ~UNWIND_GENERATED;
	if (try_step(u, &other, frames) && is_guess_confirmed(learner, frames)) {
		learn_guess(learner, frames);
		return;
	}
	for (enum rule_source source = 0; source < NR_RULE_SOURCES; source++) {
		if (find_generated_rule(learner->process, learner->sample->header.time, frames,
					source, &other) &&
		    try_step(u, &other, frames) && is_step_credible(learner, frames, source) &&
		    (source != RULE_ASSUMING_TAIL_CALLS ||
		     !may_stay_in_frame(u, learner, frames, &other))) {
			learn_rule(learner, frames, &other, source);
			*rule = other;
			return;
		}
	}
	learn_guess(learner, frames);
}

static void choose_rule(struct unwinder *u, struct learner *learner, struct bridges *bridges,
			struct unwind_rule *rule)
{
	bool is_claimed = false;

	unwind_choose_rule(u, rule); /* every table is at hand here */
	if (rule->kind & UNWIND_GENERATED)
		is_claimed = unwind_jit_rule(u, &u->jits, rule);
	if (unwind_kind_of(rule) == UNWIND_BRIDGE) {
		unwind_bridge_rule(u, bridges, rule);
		is_claimed = false;
	}
	if (HAS_JIT_RULES && !is_claimed && is_mere_guess(rule))
		improve_guess(u, learner, rule);
}

void walk_resume(struct walk *walk, struct learner *learner, const stack_copy *stack, u32 max_depth)
{
	static const struct process unknown;
	const struct process *process = learner->process ?: &unknown;
	const struct sample *sample = learner->sample;
	const struct unwind_state *state = cold_state(sample);
	struct unwinder u = {
		.state = *state,
		.first = state,
		.stack = stack,
		.mappings = &process->mappings,
		.jits = find_jits(process, sample->header.time, max_depth),
	};
	struct bridges bridges;
	struct unwind_rule rule;

	find_bridges(&bridges, sample);
	walk->end = WALK_ON;
	while (!walk->end && walk->frames.count < u.jits.max_frames) {
		unwind_undo_return_probe(&u.state);
		choose_rule(&u, learner, &bridges, &rule);
		if (rule.kind == UNWIND_GO)
			walk->end = unwind_go_step(&u, &rule, vec_extend(&walk->frames, 1));
		else
			walk->end = unwind_step(&u, &rule, vec_extend(&walk->frames, 1));
	}
	if (!walk->end)
		walk->end = WALK_DEPTH;
}
