// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/unwind/eh_return.h"

#include "effects.h"

/* The functions in question are under 1 KiB in libgcc. */
#define MAX_FUNCTION_SIZE (4 * KiB)

/* The most instructions in _Unwind_DebugHook(): a landing pad, a probe's nop, and the return. */
#define MAX_HOOK_LENGTH 3

static bool decode_at(struct elf_file *file, u64 address, struct insn *insn)
{
	u8 code[INSN_MAX_READ] = {};

	if (!elf_copy_address(file, code, address, sizeof(code)))
		return false;
	arch_decode(code, insn);
	return true;
}

/* _Unwind_DebugHook() is an empty function, which is there for debuggers to stop at. */
static bool is_debug_hook(struct elf_file *file, u64 address)
{
	struct insn insn;

	for (int i = 0; i < MAX_HOOK_LENGTH && decode_at(file, address, &insn); i++) {
		if (insn.flow != FLOW_NEXT)
			return insn.flow == FLOW_RETURN;
		address += insn.size;
	}
	return false;
}

/*
 * The handover runs from the call that overwrites the saved registers to the end of the next call,
 * which is the call of _Unwind_DebugHook().
 */
static struct range find_handover(struct elf_file *file, struct range function)
{
	u64 last_call = 0;
	struct insn insn;

	for (u64 at = function.start; at < function.end && decode_at(file, at, &insn);
	     at += insn.size) {
		if (insn.flow != FLOW_CALL)
			continue;
		if (last_call && insn.target && is_debug_hook(file, at + insn.target))
			return (struct range){ last_call, at + insn.size };
		last_call = at;
	}
	return (struct range){};
}

/* Returns the stack address that @effect puts in its register, given what the registers @held. */
static struct frame_address address_after(const struct insn_effect *effect,
					  const struct frame_address *held)
{
	struct frame_address address = { .is_known = true, .base = effect->base };

	if (effect->type != EFFECT_SET || effect->base >= UNWIND_NR_REGS)
		return (struct frame_address){};
	if (effect->base != ARCH_REG_SP && effect->base != ARCH_REG_FP)
		address = held[effect->base];
	address.offset += effect->offset;
	return address;
}

/*
 * Finds libgcc's copy of the return address. The copy is in a struct _Unwind_Context, which is the
 * first local variable whose address is passed to a call.
 */
static struct frame_address find_copy(struct elf_file *file, struct range function)
{
	struct frame_address held[UNWIND_NR_REGS] = {}, *argument = &held[ARCH_REG_ARGUMENT];
	struct insn insn;

	for (u64 at = function.start; at < function.end && decode_at(file, at, &insn);
	     at += insn.size) {
		if (insn.flow == FLOW_CALL && argument->is_known) {
			argument->offset += ARCH_LIBGCC_CONTEXT_RA;
			return *argument;
		}
		for (int i = 0; i < insn.nr_effects; i++) {
			const struct insn_effect *effect = &insn.effects[i];

			if (effect->type != EFFECT_STORE && effect->reg < UNWIND_NR_REGS)
				held[effect->reg] = address_after(effect, held);
		}
	}
	return (struct frame_address){};
}

static int by_start(const void *a, const void *b)
{
	return compare(((const struct range *)a)->start, ((const struct range *)b)->start);
}

/*
 * Sets @range to the code from @start through the next return or jump. Returns the jump's target,
 * or 0.
 */
static u64 follow(struct elf_file *file, struct range function, u64 start, struct range *range)
{
	struct insn insn;

	*range = (struct range){ start, start };
	while (range->end < function.end && decode_at(file, range->end, &insn)) {
		u64 at = range->end;

		range->end += insn.size;
		if (insn.flow == FLOW_JUMP)
			return at + insn.target;
		if (insn_ends_path(&insn))
			break;
	}
	return 0;
}

bool eh_return_find(struct elf_file *file, struct range function, struct eh_return_code *found)
{
	struct range handover;
	size_t count = 1;
	u64 next;

	if (function.end - function.start > MAX_FUNCTION_SIZE)
		return false;
	handover = find_handover(file, function);
	if (!handover.end)
		return false;
	*found = (struct eh_return_code){ { handover }, handover.start, find_copy(file, function) };
	next = handover.end;
	while (count < ARRAY_SIZE(found->ranges) && range_holds(function, next, 1))
		next = follow(file, function, next, &found->ranges[count++]);
	qsort(found->ranges, count, sizeof(*found->ranges), by_start);
	return true;
}
