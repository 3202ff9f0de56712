// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/jit.h"

#include "frame.h"

#define MAX_NATIVE_FRAMES 16384

static u32 max_frames_for(const struct runtime_type *type, u32 max_depth)
{
	return max(min(type->native_frames_per_call * max_depth, (u32)MAX_NATIVE_FRAMES),
		   max_depth);
}

u32 most_native_frames(u32 max_depth)
{
	u32 most = max_depth;

	for (const struct runtime_type *const *type = runtime_types; *type; type++)
		most = max(most, max_frames_for(*type, max_depth));
	return most;
}

u32 bridging_kinds(void)
{
	u32 kinds = 0;

	for (const struct runtime_type *const *type = runtime_types; *type; type++)
		kinds |= (u32) !!(*type)->bridge_name << (*type)->kind;
	return kinds;
}

static struct jit_runtime *jit_of(struct process_jits *jits, const struct runtime *runtime)
{
#define PICK_JIT(name)                        \
	if (runtime->type == &name##_runtime) \
		return &jits->name;
	FOR_EACH_JIT(PICK_JIT)
	return NULL;
}

/* If a process maps two copies of one runtime, only the copy at the lower address counts. */
struct process_jits find_jits(const struct process *process, u64 time, u32 max_depth)
{
	struct process_jits jits = { .max_frames = max_depth };

	vec_for_each(mapping, &process->mappings) {
		const struct runtime *runtime = runtime_of(mapping->file);
		struct jit_runtime *jit = HAS_JIT_RULES && runtime ? jit_of(&jits, runtime) : NULL;

		if (jit && !jit->start) {
			jit->start = mapping->start;
			if (runtime->type->jit_variant)
				jit->variant = runtime->type->jit_variant(process, time);
			jits.max_frames =
				max(jits.max_frames, max_frames_for(runtime->type, max_depth));
			jits.count++;
		}
		if (jit && mapping_at(&process->mappings, jit->start)->file == mapping->file &&
		    mapping->end - jit->start <= UINT32_MAX)
			jit->size = mapping->end - jit->start;
	}
	return jits;
}

struct range generated_part(const struct mapping *mapping)
{
	const struct runtime *runtime = HAS_JIT_RULES ? runtime_of(mapping->file) : NULL;
	u64 end = mapping_file_offset(mapping, mapping->end),
	    bias = mapping->start - mapping->offset;

	if (!runtime || !ranges_overlap(runtime->generated, (struct range){ mapping->offset, end }))
		return (struct range){};
	return (struct range){ max(runtime->generated.start, mapping->offset) + bias,
			       min(runtime->generated.end, end) + bias };
}
