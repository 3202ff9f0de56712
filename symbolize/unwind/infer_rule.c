// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/unwind/infer_rule.h"

#include "effects.h"
#include "symbolize/unwind/cfi_row.h"

#define MAX_PATH_LENGTH 2048 /* instructions; also the depth of the recursion */
#define MAX_SEARCH_SIZE 8192 /* instructions, on all the paths of one search */
#define MAX_STAGES 12	     /* paths of that length, one after the other */
#define MAX_WAY_TO_EXIT 256  /* instructions, to where a frame or a stack is left */
#define MAX_CLEARED_SPAN 160 /* bytes, for follows_cleared_frame_pointer() */
#define MAX_WAY_TO_TRAP 6    /* instructions */
#define MAX_LOOKAHEAD 48     /* instructions, for uses_frame_pointer() */
#define MAX_LOOKBACK 65536   /* bytes, for sets_frame_pointer() */
#define MAX_MOVE_SIZE 4	     /* bytes, of an instruction that copies one register to another */

/* A value in terms of the registers at some instruction: reg + offset, or the word there. */
struct value {
	s32 offset;
	u16 reg; /* UNWIND_NO_REG if the value is not known */
	u16 is_loaded;
};

/* The values of the registers that the caller will see after the return. */
struct state {
	struct value sp, fp, return_address;
	struct value saved_sp; /* where REG_SAVED_SP is in memory; all 0 if nothing rests on it */
};

/* Stands for a stack pointer that a function has stored, so that it could realign its stack. */
#define REG_SAVED_SP UNWIND_NR_REGS

/* A result is one of these, or FIRST_STATE plus the number of a state. */
enum {
	UNSEEN,
	NO_RULE,  /* also while the address is being searched, so that a loop leads nowhere */
	CONFLICT, /* paths disagree: one has run past a call that does not return */
	FIRST_STATE,
};

/* What sets_frame_pointer() has found at an address. */
enum setup {
	SETUP_UNSEEN,
	SETUP_ABSENT,
	SETUP_FOUND,
};

struct insn_finding {
	u32 result : 30;
	u32 setup : 2;
};

/* A search goes from one instruction to the next, so their findings are kept side by side. */
struct finding_block {
	struct insn_finding at[INFERENCE_BLOCK_SIZE];
};

/* Returns NULL if nothing has been found near @address. */
static struct insn_finding *peek(const struct inference *inference, u64 address)
{
	struct finding_block *block =
		u64map_get_pointer(&inference->blocks, address / INFERENCE_BLOCK_SIZE);

	return block ? &block->at[address % INFERENCE_BLOCK_SIZE] : NULL;
}

/* The finding stays in its place until the inference is reset. */
static struct insn_finding *finding_at(struct inference *inference, u64 address)
{
	struct u64map_slot *slot =
		u64map_insert(&inference->blocks, address / INFERENCE_BLOCK_SIZE);
	struct finding_block *block = slot->pointer ?: xcalloc(1, sizeof(*block));

	slot->pointer = block;
	return &block->at[address % INFERENCE_BLOCK_SIZE];
}

static const struct value unknown = { .reg = UNWIND_NO_REG };

static struct value in_register(u8 reg, s64 offset)
{
	if (reg > REG_SAVED_SP || offset != (s32)offset)
		return unknown;
	return (struct value){ (s32)offset, reg, false };
}

static struct value in_memory(u8 base, s64 offset)
{
	struct value value = in_register(base, offset);

	value.is_loaded = value.reg != UNWIND_NO_REG;
	return value;
}

/* Rewrites @value, given in terms of the registers after @effect, in terms of those before it. */
static struct value before_effect(struct value value, const struct insn_effect *effect)
{
	s64 sum = (s64)value.offset + effect->offset;

	if (value.reg == UNWIND_NO_REG)
		return value;
	if (effect->type == EFFECT_STORE)
		return value.is_loaded && value.reg == effect->base &&
				       value.offset == effect->offset ?
			       in_register(effect->reg, 0) :
			       value;
	if (value.reg != effect->reg)
		return value;
	if (effect->type == EFFECT_SET)
		return value.is_loaded ? in_memory(effect->base, sum) :
					 in_register(effect->base, sum);
	if (effect->type == EFFECT_LOAD && !value.is_loaded && !value.offset)
		return in_memory(effect->base, effect->offset);
	return unknown;
}

static struct value saved_value(const struct unwind_rule *rule, enum unwind_column column, u8 home)
{
	const struct unwind_save *save = &rule->save[column];

	return save->where == UNWIND_SAME ?
		       in_register(home, 0) :
		       in_memory(rule->cfa_reg, rule->cfa_offset + save->offset);
}

static struct state state_of_rule(const struct unwind_rule *rule)
{
	return (struct state){
		.sp = in_register(rule->cfa_reg, rule->cfa_offset),
		.fp = saved_value(rule, UNWIND_FP, ARCH_REG_FP),
		.return_address = saved_value(rule, UNWIND_RA, ARCH_REG_LR),
	};
}

/* The decoder does not see every write to the other registers. */
static struct value if_followed(struct value value)
{
	return value.reg < UNWIND_NR_REGS && ARCH_FRAME_REGISTERS >> value.reg & 1 ? value :
										     unknown;
}

/* How far the caller's stack pointer is above the function's own, at least. */
static s32 min_frame_size(const struct inference *inference)
{
	return inference->mode == INFER_TAIL_CALLS ? 0 : ARCH_RULE_NO_FRAME.cfa_offset;
}

static bool is_usable(const struct inference *inference, const struct state *state)
{
	const struct value *ra = &state->return_address;

	if (state->sp.is_loaded || state->sp.reg == UNWIND_NO_REG)
		return false;
	if (state->sp.reg != ARCH_REG_SP && state->sp.reg != ARCH_REG_FP &&
	    inference->mode != INFER_TAIL_CALLS)
		return false;
	if (state->sp.reg == ARCH_REG_SP && state->sp.offset < min_frame_size(inference))
		return false;
	return ra->is_loaded ? ra->reg == state->sp.reg : ra->reg != UNWIND_NO_REG && !ra->offset;
}

/*
 * A function without a frame makes no calls. If it seems to, then the callee does not return, and
 * the search has run on into the next function. But a subroutine that has put its return address
 * in its caller's frame may call another.
 */
static bool survives_call(const struct inference *inference, const struct state *state)
{
	if (inference->mode == INFER_TAIL_CALLS && !state->sp.offset)
		return state->return_address.is_loaded;
	return state->return_address.is_loaded &&
	       (state->sp.reg != ARCH_REG_SP || state->sp.offset > ARCH_RULE_NO_FRAME.cfa_offset);
}

/* Code that copies the frame pointer to the stack pointer has a frame record, whatever follows. */
static bool leaves_frame(const struct insn *insn)
{
	const struct insn_effect *first = insn->effects;

	if (ARCH_HAS_BACK_CHAIN)
		return false;
	return !ARCH_NO_TABLE_LOSES_SP && insn->nr_effects && first->type == EFFECT_SET &&
	       first->reg == ARCH_REG_SP && first->base == ARCH_REG_FP && !first->offset;
}

static u32 result_of(struct inference *inference, struct state state)
{
	return FIRST_STATE + intern(&inference->states, &state, sizeof(state));
}

static const struct state *state_of(const struct inference *inference, u32 result)
{
	return intern_item(&inference->states, result - FIRST_STATE, sizeof(struct state));
}

static u32 at_return(struct inference *inference)
{
	return result_of(inference, state_of_rule(&ARCH_RULE_NO_FRAME));
}

static void undo_effect(struct state *state, const struct insn_effect *effect)
{
	state->sp = before_effect(state->sp, effect);
	state->fp = before_effect(state->fp, effect);
	state->return_address = before_effect(state->return_address, effect);
}

/* A value can be in memory only once over, so a stack pointer in memory counts as a register. */
static void undo_effect_on_saved_sp(struct state *state, const struct insn_effect *effect)
{
	struct value saved = before_effect(state->saved_sp, effect);

	if (state->saved_sp.is_loaded) {
		undo_effect(state, effect);
		state->saved_sp = saved.is_loaded ? saved : (struct value){};
		if (!saved.is_loaded)
			undo_effect(state, &(struct insn_effect){ EFFECT_SET, REG_SAVED_SP,
								  saved.reg, saved.offset });
	} else if (effect->type == EFFECT_LOAD && effect->reg == state->sp.reg &&
		   effect->base < UNWIND_NR_REGS) {
		undo_effect(state,
			    &(struct insn_effect){ EFFECT_SET, effect->reg, REG_SAVED_SP, 0 });
		state->saved_sp = in_memory(effect->base, effect->offset);
	} else {
		undo_effect(state, effect);
	}
}

static u32 before_insn(struct inference *inference, const struct insn *insn, u32 after)
{
	struct state state;

	if (after < FIRST_STATE)
		return leaves_frame(insn) ?
			       result_of(inference, state_of_rule(&ARCH_RULE_NO_TABLE)) :
			       after;
	state = *state_of(inference, after);
	if (insn->flow == FLOW_CALL && !survives_call(inference, &state))
		return NO_RULE;
	for (size_t i = insn->nr_effects; i--;) {
		if (inference->mode == INFER_TAIL_CALLS)
			undo_effect_on_saved_sp(&state, &insn->effects[i]);
		else
			undo_effect(&state, &insn->effects[i]);
	}
	if (state.fp.reg != state.sp.reg)
		state.fp = if_followed(state.fp);
	if (inference->mode != INFER_TAIL_CALLS)
		state.return_address = if_followed(state.return_address);
	if (!memcmp(&state, state_of(inference, after), sizeof(state)))
		return after;
	return is_usable(inference, &state) ? result_of(inference, state) : NO_RULE;
}

/*
 * Merges the results of two paths. They may describe the same frame, one by the stack pointer and
 * the other by the frame pointer.
 */
static u32 join(const struct inference *inference, u32 a, u32 b)
{
	const struct state *first, *second;

	if (a == NO_RULE || b == NO_RULE || a == b)
		return a == NO_RULE ? b : a;
	if (a == CONFLICT || b == CONFLICT)
		return CONFLICT;
	first = state_of(inference, a);
	second = state_of(inference, b);
	if (first->sp.reg != second->sp.reg)
		return first->sp.reg == ARCH_REG_SP ? a : b;
	if (first->sp.offset != second->sp.offset ||
	    memcmp(&first->saved_sp, &second->saved_sp, sizeof(first->saved_sp)) != 0)
		return CONFLICT;
	/* Prefer the saved copies: only a path that makes calls needs them, and so reveals them. */
	return first->return_address.is_loaded || first->fp.is_loaded ? a : b;
}

static u32 search(struct inference *inference, u64 address, u32 depth, u64 limit, bool by_jump);

static u32 after_insn(struct inference *inference, const struct insn *insn, u64 address, u32 depth,
		      u64 limit)
{
	u32 next = NO_RULE, other = NO_RULE;

	if (insn->flow == FLOW_INDIRECT && inference->mode == INFER_TAIL_CALLS &&
	    ARCH_REG_LR == UNWIND_NO_REG)
		return at_return(inference);
	if ((insn->flow != FLOW_JUMP && !insn_ends_path(insn)) ||
	    (insn->flow == FLOW_INDIRECT && inference->mode == INFER_SWITCHES))
		next = search(inference, address + insn->size, depth + 1, limit, false);
	if (insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH)
		other = search(inference, address + insn->target, depth + 1, limit, true);
	else if (insn_ends_function(insn) || insn->flow == FLOW_MAYBE_RETURN)
		other = at_return(inference);
	return join(inference, next, other);
}

/* Returns the result for @address. Gives up once @inference->nr_decoded reaches @limit. */
static u32 search(struct inference *inference, u64 address, u32 depth, u64 limit, bool by_jump)
{
	const u8 *code;
	/* Reading comes first, since it may show that the cached results are out of date. */
	enum code_kind kind = inference->read(inference->context, address, &code);
	struct insn_finding *finding = peek(inference, address);
	struct insn insn;
	u32 result;

	if (finding && finding->result != UNSEEN)
		return finding->result;
	if (kind != CODE_READ)
		return kind == CODE_FUNCTION && by_jump ? at_return(inference) : NO_RULE;
	if (depth == MAX_PATH_LENGTH && !inference->frontier)
		inference->frontier = address;
	if (depth == MAX_PATH_LENGTH || inference->nr_decoded == limit)
		return NO_RULE;
	inference->nr_decoded++;
	arch_decode(code, &insn);

	finding = finding ?: finding_at(inference, address);
	finding->result = NO_RULE;
	inference->nr_results++;
	result = before_insn(inference, &insn, after_insn(inference, &insn, address, depth, limit));
	if (result == NO_RULE)
		vec_push(&inference->failed, finding);
	else
		finding->result = result;
	return result;
}

static struct cfi_column column_of(const struct state *state, struct value value)
{
	s64 offset = (s64)value.offset - state->sp.offset;

	if (value.is_loaded && value.reg == state->sp.reg && offset == (s32)offset)
		return (struct cfi_column){ CFI_AT_CFA, 0, (s32)offset };
	if (value.is_loaded || value.reg == UNWIND_NO_REG)
		return (struct cfi_column){ .how = CFI_UNKNOWN };
	return (struct cfi_column){ CFI_IS_REGISTER, value.reg, value.offset };
}

static struct unwind_rule rule_of_state(const struct state *state)
{
	struct cfi_row row = {
		.cfa = { FORMULA_REGISTER, state->sp.reg, .offset = state->sp.offset },
		.columns[UNWIND_FP] = column_of(state, state->fp),
		.columns[UNWIND_AUX].how = CFI_UNKNOWN,
		.columns[UNWIND_RA] = column_of(state, state->return_address),
	};

	if (state->saved_sp.is_loaded)
		row.cfa = (struct cfi_formula){ .kind = FORMULA_LOADED,
						.reg = state->saved_sp.reg,
						.index = UNWIND_NO_REG,
						.offset = state->saved_sp.offset,
						.addend = state->sp.offset };
	return cfi_row_to_rule(&row, ARCH_REG_LR);
}

/* Lets the addresses that have led nowhere be searched again. */
static void forget_failures(struct inference *inference)
{
	vec_for_each(failed, &inference->failed)
		(*failed)->result = UNSEEN;
	inference->nr_results -= inference->failed.count;
}

/*
 * A path that is too long is searched from where it was given up, up to @nr_stages times. The first
 * part of the path then ends at a cached result.
 */
static u32 search_in_stages(struct inference *inference, u64 address, u32 nr_stages)
{
	u64 limit = min(inference->nr_decoded + MAX_SEARCH_SIZE, inference->max_decoded);
	u32 result;

	if (inference->nr_decoded >= limit)
		return NO_RULE;
	inference->frontier = 0;
	result = search(inference, address, 0, limit, false);
	if (result == NO_RULE && inference->frontier && nr_stages) {
		forget_failures(inference);
		inference->failed.count = 0;
		search_in_stages(inference, inference->frontier, nr_stages - 1);
		return search_in_stages(inference, address, 0);
	}
	/*
	 * A loop's body failed only because it led back to an address that was still being
	 * searched. That address has a result now.
	 */
	if (result != NO_RULE)
		forget_failures(inference);
	inference->failed.count = 0;
	return result;
}

static bool rule_of_result(const struct inference *inference, u32 result, struct unwind_rule *rule)
{
	if (result < FIRST_STATE)
		return false;
	*rule = rule_of_state(state_of(inference, result));
	if (rule->kind == UNWIND_CFA)
		rule->kind = UNWIND_INFERRED;
	return rule->kind == UNWIND_INFERRED || rule->kind == UNWIND_CFA_LOADED;
}

bool infer_rule(struct inference *inference, u64 address, struct unwind_rule *rule)
{
	return rule_of_result(inference, search_in_stages(inference, address, 0), rule);
}

bool infer_distant_rule(struct inference *inference, u64 address, struct unwind_rule *rule)
{
	return rule_of_result(inference, search_in_stages(inference, address, MAX_STAGES), rule);
}

u64 inference_code_at(struct inference *inference, u64 address)
{
	const u8 *code;
	u64 word = 0;

	if (inference->read(inference->context, address, &code) == CODE_READ)
		memcpy(&word, code, sizeof(word));
	return word;
}

bool inference_decode(struct inference *inference, u64 address, struct insn *insn)
{
	const u8 *code;

	if (inference->read(inference->context, address, &code) != CODE_READ)
		return false;
	arch_decode(code, insn);
	return true;
}

bool uses_frame_pointer(struct inference *inference, u64 address)
{
	for (int i = 0; i < MAX_LOOKAHEAD; i++) {
		struct insn insn;

		if (!inference_decode(inference, address, &insn))
			return false;
		if (insn.uses_frame)
			return true;
		if (insn_ends_path(&insn) || insn_writes(&insn, ARCH_REG_FP))
			return false;
		address += insn.flow == FLOW_JUMP ? insn.target : insn.size;
	}
	return false;
}

/* Whether @insn loads @reg from outside the stack. */
static bool reloads(const struct insn *insn, u8 reg)
{
	return insn->nr_effects == 1 && insn->effects->type == EFFECT_LOAD &&
	       insn->effects->reg == reg && insn->effects->base != ARCH_REG_SP;
}

bool pops_frame_record(struct inference *inference, u64 address)
{
	struct insn insn;

	for (int i = 0; i < MAX_WAY_TO_EXIT && inference_decode(inference, address, &insn); i++) {
		if (leaves_frame(&insn))
			return true;
		if (insn_ends_path(&insn) ||
		    (insn_writes(&insn, ARCH_REG_FP) && !reloads(&insn, ARCH_REG_FP)))
			return false;
		address += insn.flow == FLOW_JUMP ? insn.target : insn.size;
	}
	return false;
}

/* Returns whether the only effect of @insn is to set @reg to the stack pointer plus @offset. */
static bool copies_stack_pointer(const struct insn *insn, u8 reg, s32 offset)
{
	const struct insn_effect *effect = insn->effects;

	return insn->nr_effects == 1 && effect->type == EFFECT_SET && effect->reg == reg &&
	       effect->base == ARCH_REG_SP && effect->offset == offset;
}

static bool follows_frame_pointer_setup(struct inference *inference, u64 address)
{
	struct insn insn;

	for (u64 size = 1; size <= MAX_MOVE_SIZE; size++)
		if (inference_decode(inference, address - size, &insn) && insn.size == size &&
		    copies_stack_pointer(&insn, ARCH_REG_FP, 0))
			return true;
	return false;
}

static bool allocates_after_setup(struct inference *inference, u64 address, s32 locals)
{
	struct insn insn;

	for (u64 back = ARCH_INSN_ALIGNMENT; back < MAX_LOOKBACK; back += ARCH_INSN_ALIGNMENT) {
		const u8 *code;

		if (inference->nr_decoded >= inference->max_decoded ||
		    inference->read(inference->context, address - back, &code) != CODE_READ)
			return false;
		inference->nr_decoded++;
		if (!arch_may_allocate(code))
			continue;
		arch_decode(code, &insn);
		if (copies_stack_pointer(&insn, ARCH_REG_SP, -locals))
			return follows_frame_pointer_setup(inference, address - back);
		/*
		 * This allocation includes the slot of the saved frame pointer, so no setup
		 * precedes it.
		 */
		if (copies_stack_pointer(&insn, ARCH_REG_SP, -locals - (s32)sizeof(u64)))
			return false;
	}
	return false;
}

bool sets_frame_pointer(struct inference *inference, u64 address, const struct unwind_rule *rule)
{
	struct unwind_save saved = rule->save[UNWIND_FP];
	struct insn_finding *finding;
	bool sets;

	/* If the function has no frame record, the search would run into the previous function. */
	if (saved.where != UNWIND_AT_CFA ||
	    saved.offset != ARCH_RULE_NO_TABLE.save[UNWIND_FP].offset)
		return false;
	finding = finding_at(inference, address);
	if (finding->setup != SETUP_UNSEEN)
		return finding->setup == SETUP_FOUND;
	sets = allocates_after_setup(inference, address,
				     rule->cfa_offset - ARCH_RULE_NO_TABLE.cfa_offset);
	if (inference->nr_decoded < inference->max_decoded)
		finding->setup = sets ? SETUP_FOUND : SETUP_ABSENT;
	return sets;
}

/* Whether the code from @start runs straight to @end, and leaves the frame pointer alone. */
static bool keeps_frame_pointer_until(struct inference *inference, u64 start, u64 end)
{
	struct insn insn;

	for (; start < end; start += insn.size)
		if (!inference_decode(inference, start, &insn) || insn.flow == FLOW_JUMP ||
		    insn_ends_path(&insn) || insn_writes(&insn, ARCH_REG_FP))
			return false;
	return start == end;
}

static bool follows_cleared_frame_pointer(struct inference *inference, u64 address)
{
	struct insn insn;

	for (u64 back = ARCH_INSN_ALIGNMENT; back <= MAX_CLEARED_SPAN; back += ARCH_INSN_ALIGNMENT)
		if (inference_decode(inference, address - back, &insn) && insn.clears_frame &&
		    insn.size <= back &&
		    keeps_frame_pointer_until(inference, address - back + insn.size, address))
			return true;
	return false;
}

static bool goes_on_to_switch_stacks(struct inference *inference, u64 address)
{
	struct insn insn;

	for (int i = 0; i < MAX_WAY_TO_EXIT && inference_decode(inference, address, &insn); i++) {
		if (insn_writes(&insn, ARCH_REG_SP))
			return reloads(&insn, ARCH_REG_SP);
		if (insn_ends_path(&insn))
			return false;
		address += insn.flow == FLOW_JUMP ? insn.target : insn.size;
	}
	return false;
}

bool is_scheduler_loop(struct inference *inference, u64 address)
{
	return follows_cleared_frame_pointer(inference, address) &&
	       goes_on_to_switch_stacks(inference, address);
}

bool runs_into_trap(struct inference *inference, u64 address)
{
	for (int i = 0; i < MAX_WAY_TO_TRAP; i++) {
		struct insn insn;

		if (!inference_decode(inference, address, &insn))
			return false;
		if (insn.flow != FLOW_NEXT && insn.flow != FLOW_CALL)
			return insn.flow == FLOW_TRAP;
		if (insn_writes(&insn, ARCH_REG_SP))
			return false;
		address += insn.size;
	}
	return false;
}

/* The target of a call does not count, since no search follows it. */
static bool decode_alike(const u8 *old_code, const u8 *new_code)
{
	struct insn old, new;

	arch_decode(old_code, &old);
	arch_decode(new_code, &new);
	if (old.size != new.size || old.flow != new.flow || old.nr_effects != new.nr_effects ||
	    (old.flow != FLOW_CALL && old.target != new.target))
		return false;
	for (size_t i = 0; i < old.nr_effects; i++) {
		const struct insn_effect *a = &old.effects[i], *b = &new.effects[i];

		if (a->type != b->type || a->reg != b->reg || a->base != b->base ||
		    a->offset != b->offset)
			return false;
	}
	return true;
}

static bool moves_stack_pointer(const u8 *code)
{
	struct insn insn;

	if (!arch_may_allocate(code))
		return false;
	arch_decode(code, &insn);
	return insn_writes(&insn, ARCH_REG_SP);
}

/*
 * Whether the change to the instruction at offset @at may have made a result wrong. No search
 * passes a prologue, but it may be the only sign here of a new function that returns elsewhere.
 */
static bool is_outdated(const struct inference *inference, const struct code_change *change, s64 at)
{
	const struct insn_finding *finding = peek(inference, change->start + at);
	bool has_result = finding && finding->result != UNSEEN;

	/* An instruction that may lie partly outside these bytes cannot be compared. */
	if (at < 0 || at + INSN_MAX_READ > (s64)change->size)
		return has_result;
	if (!has_result && (at % ARCH_INSN_ALIGNMENT || !moves_stack_pointer(change->old + at)))
		return false;
	return !decode_alike(change->old + at, change->new + at);
}

static bool outdates_any(const struct inference *inference, const struct code_change *change)
{
	s64 at = -INSN_MAX_READ;

	for (s64 byte = 0; byte < (s64)change->size; byte++) {
		if (change->old[byte] == change->new[byte])
			continue;
		for (at = max(at, byte + 1 - INSN_MAX_READ); at <= byte; at++)
			if (is_outdated(inference, change, at))
				return true;
	}
	return false;
}

void inference_update(struct inference *inference, const struct code_change *change)
{
	u64 first = change->start - INSN_MAX_READ;

	if (!memcmp(change->old, change->new, change->size) || !outdates_any(inference, change))
		return;
	for (u64 i = 0; i < INSN_MAX_READ + change->size; i++) {
		struct insn_finding *finding = peek(inference, first + i);

		if (finding)
			*finding = (struct insn_finding){};
	}
}

void inference_reset(struct inference *inference)
{
	u64map_for_each(slot, &inference->blocks)
		free(slot->pointer);
	u64map_deinit(&inference->blocks);
	inference->nr_results = 0;
	intern_table_deinit(&inference->states);
	vec_deinit(&inference->failed);
}
