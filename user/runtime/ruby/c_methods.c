// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/ruby/c_methods.h"

#include "runtime/callees.h"
#include "runtime/registry.h"

/* The native frames [@low, @high), among which the function of one C method must be. */
struct search {
	const struct process *process;
	const struct splice_frame *frames;
	size_t low;
	size_t high;
};

/* Returns the outermost frame whose pc, less @bias, is in @code. */
static size_t find_frame(const struct search *search, struct range code, u64 bias)
{
	for (size_t i = search->high; i-- > search->low;)
		if (search->frames[i].pc - bias - code.start < code.end - code.start)
			return i;
	return SPLICE_NOWHERE;
}

/* Returns the outermost frame of any function that @function tail-calls. */
static size_t find_tail_callee(const struct search *search, struct binary *binary, u64 function,
			       u64 bias)
{
	callee_list callees = find_callees(binary, binary_unwind_table(binary), function);
	size_t best = SPLICE_NOWHERE;

	vec_for_each(callee, &callees) {
		size_t at = callee->is_tail_call ? find_frame(search, callee->code, bias) :
						   SPLICE_NOWHERE;

		if (at != SPLICE_NOWHERE && (best == SPLICE_NOWHERE || at > best))
			best = at;
	}
	vec_deinit(&callees);
	return best;
}

/* Returns the frame of the function at @address or, with @follows_jumps, of its tail callee. */
static size_t find_function(const struct search *search, u64 address, bool follows_jumps)
{
	const struct mapping *mapping = mapping_at(&search->process->mappings, address);
	const struct unwind_table *table;
	struct range code;
	u64 in_file;
	size_t at;

	if (!mapping || !mapping_file_address(mapping, address, &in_file))
		return SPLICE_NOWHERE;
	table = binary_unwind_table(mapping->file->binary);
	if (!table || !unwind_table_function_at(table, in_file, &code.start, &code.end))
		return SPLICE_NOWHERE;
	at = find_frame(search, (struct range){ in_file, code.end }, address - in_file);
	if (at == SPLICE_NOWHERE && follows_jumps)
		at = find_tail_callee(search, mapping->file->binary, in_file, address - in_file);
	return at;
}

/*
 * @all[@first, @end) are C methods whose native frames were not found. Moves them leafwards to @at,
 * next to the frame that they call. Native code has called them, so a place nearer the root could
 * put them before their callers.
 */
static void place_before_callee(struct placed_frame *all, size_t first, size_t end, u32 at)
{
	for (size_t i = first; i < end; i++)
		all[i].at = min(all[i].at, at);
}

/*
 * Goes from the root to the leaf. Each C method moves leafwards until it is the direct caller of
 * its C function's native frame, and its callees move with it. If that function has left the stack
 * by a tail call and Ruby code has called the method, the method stays with that Ruby code.
 */
void ruby_place_c_methods(const struct splice *splice, struct placed_frame *all, size_t count)
{
	const struct splice_frame *frames = splice->stack.frames;
	size_t limit = splice->stack.count, unplaced_end = count;
	struct search search = { splice->sample->process, frames, .high = limit };

	for (size_t i = count; i--;) {
		struct placed_frame *placed = &all[i];
		bool has_native_caller = i + 1 == count || all[i + 1].callee;
		size_t at;

		if (!placed->callee && placed->at < limit)
			place_before_callee(all, i + 1, unplaced_end, placed->at + 1);
		placed->at = limit = min(limit, (size_t)placed->at);
		if (!placed->callee) {
			unplaced_end = i;
			continue;
		}
		search.high = min(search.high, limit);
		for (search.low = search.high; search.low && frames[search.low - 1].eval != EVAL;)
			search.low--;
		at = find_function(&search, placed->callee, has_native_caller);
		if (at != SPLICE_NOWHERE) {
			placed->at = limit = at + 1;
			search.high = at;
			place_before_callee(all, i + 1, unplaced_end, placed->at);
		} else if (has_native_caller) {
			placed->at = limit = search.high;
			continue;
		}
		unplaced_end = i;
	}
}
