// SPDX-License-Identifier: BSD-2-Clause
#include "record/symbolizer.h"

#include <linux/perf_event.h>

#include "base/log.h"
#include "base/text.h"
#include "frame.h"
#include "runtime/eval_search.h"
#include "symbolize/binary.h"

#define UNKNOWN_NAME "[unknown]"
#define MAX_TRACER_FRAMES 12 /* from a tracepoint to the walk of the stack */

static u32 add_frame(struct naming *naming, enum frame_kind kind, const char *name,
		     const char *module)
{
	struct frame frame = {
		.kind = kind,
		.name = profile_add_string(naming->profile, name),
		.module = profile_add_module(naming->profile, module, ""),
	};

	return profile_add_frame(naming->profile, frame);
}

void naming_init(struct naming *naming, struct profile *profile, struct program *program,
		 bool lines)
{
	*naming = (struct naming){ .profile = profile, .program = program, .lines = lines };
	naming->unknown_frame = add_frame(naming, FRAME_NATIVE, UNKNOWN_NAME, "");
	naming->truncated_frame = add_frame(naming, FRAME_TRUNCATED, "[truncated]", "");
	naming->missing_frame = add_frame(naming, FRAME_MISSING, "[missing]", "");
	naming->gc_frame = add_frame(naming, FRAME_GC, "[gc]", "");
	naming->jit = (struct jit){ .profile = profile, .unknown_frame = naming->unknown_frame };
}

void naming_forget_modules(struct naming *naming)
{
	u64map_deinit(&naming->module_frames);
}

void naming_forget_file(struct mapped_file *file)
{
	u64map_deinit(&file->frames);
	vec_deinit(&file->frame_lists);
}

void naming_deinit(struct naming *naming)
{
	u64map_deinit(&naming->kernel_frames);
	naming_forget_modules(naming);
}

static bool is_plumbing(const struct mapped_file *file, const char *name)
{
	const struct runtime *runtime = file->runtime;

	return runtime && runtime->type->is_plumbing && (!name || runtime->type->is_plumbing(name));
}

static u32 add_source_frame(struct profile *profile, const struct mapped_file *file,
			    const struct location *location, u32 index)
{
	const struct source_frame *source = &location->frames[index];
	char *unnamed __free =
		source->name ? NULL :
			       xasprintf("%s+0x%llx", base_name(file->path), location->start);
	struct frame frame = {
		.kind = index ? FRAME_INLINED : FRAME_NATIVE,
		.role = is_plumbing(file, source->name) ? ROLE_PLUMBING : ROLE_NONE,
		.name = profile_add_string(profile, source->name ?: unnamed),
		.module = profile_add_module(profile, file->path,
					     file->binary ? binary_build_id(file->binary) : ""),
		.file = profile_add_string(profile, source->file ?: ""),
		.short_file = profile_add_string(profile, source->short_file ?: ""),
		.line = source->line,
	};

	return profile_add_frame(profile, frame);
}

static void warn_if_unopened(struct mapped_file *file)
{
	if (file->open_errno && !file->warned)
		log_warning("cannot open %s: %s; its code has no names and no unwind table%s",
			    file->path,
			    file->open_errno == ESTALE ? "it has been replaced" :
							 strerror(file->open_errno),
			    errno_remedy(file->open_errno));
	file->warned = true;
}

/* Adds the address's frames to the file's lists, after their number. */
static void name_in_file(struct naming *naming, const struct mapping *mapping, u64 address)
{
	struct location location = { .start = mapping_file_offset(mapping, address), .count = 1 };
	struct mapped_file *file = mapping->file;
	bool collects = false;

	warn_if_unopened(file);
	if (mapping_file_address(mapping, address, &address)) {
		binary_locate(file->binary, address, naming->lines, &location);
		collects = is_in_collector(file, address);
	}
	vec_push(&file->frame_lists, collects + location.count);
	if (collects)
		vec_push(&file->frame_lists, naming->gc_frame);
	for (u32 i = 0; i < location.count; i++)
		vec_push(&file->frame_lists, add_source_frame(naming->profile, file, &location, i));
}

/* Some compilers write their code to a memory file, and run it through a second mapping. */
static bool is_jit_code(const struct mapping *mapping, u64 address)
{
	return !mapping->file ||
	       (mapping->file->in_memory && !mapping_file_address(mapping, address, &address));
}

struct frame_run name_native(struct naming *naming, struct process *process, u64 address)
{
	const struct mapping *mapping = process ? mapping_at(&process->mappings, address) : NULL;
	struct u64map_slot *slot;
	const u32 *frames;

	if (!mapping)
		return (struct frame_run){ &naming->unknown_frame, 1 };
	if (is_jit_code(mapping, address)) {
		naming->jit_frame = jit_frame(&naming->jit, process, address, naming->time);
		return (struct frame_run){ &naming->jit_frame, 1 };
	}

	mapping->file->last_used = naming->time;
	slot = u64map_insert(&mapping->file->frames, mapping_file_offset(mapping, address));
	if (!slot->value) {
		slot->value = mapping->file->frame_lists.count + 1;
		name_in_file(naming, mapping, address);
	}
	frames = &mapping->file->frame_lists.items[slot->value];
	return (struct frame_run){ frames, frames[-1] };
}

/* Returns the frame's number plus one, as the caches hold it. */
static u64 name_kernel(struct naming *naming, u64 address)
{
	const char *symbol =
		program_name_address(naming->program, address, naming->time) ?: UNKNOWN_NAME;
	const char *module = strchr(symbol, ' ');
	char *name __free = xstrndup(symbol, strcspn(symbol, " "));
	bool may_go = module || has_prefix(name, "bpf_") || !strcmp(name, UNKNOWN_NAME);
	u64 frame = add_frame(naming, FRAME_KERNEL, name, module ? module + 1 : "[kernel]") + 1ULL;

	u64map_insert(may_go ? &naming->module_frames : &naming->kernel_frames, address)->value =
		frame;
	return frame;
}

static u32 kernel_frame(struct naming *naming, u64 address)
{
	u64 frame = u64map_get(&naming->kernel_frames, address) ?:
			    u64map_get(&naming->module_frames, address);

	return (frame ?: name_kernel(naming, address)) - 1;
}

/* Where a walk goes through an interrupt, it may leave a marker and start afresh. */
static bool was_interrupted(const u64 *addresses, size_t i)
{
	return i == 0 || addresses[i - 1] >= PERF_CONTEXT_MAX;
}

/* The link register is a frame only while the function has neither saved nor used it. */
static bool is_spare_lr(struct naming *naming, const u64 *addresses, size_t i, size_t count)
{
	if (!ARCH_KERNEL_STACK_HAS_LR || i == 0 || !was_interrupted(addresses, i - 1))
		return false;
	return (i + 1 < count && addresses[i + 1] == addresses[i]) ||
	       kernel_frame(naming, addresses[i] - 1) == kernel_frame(naming, addresses[i - 1]);
}

u32 push_kernel(struct naming *naming, u32 stack, const u64 *leaf_first, size_t count)
{
	for (size_t i = count; i--;) {
		u64 address = leaf_first[i];

		if (!address || address >= PERF_CONTEXT_MAX ||
		    is_spare_lr(naming, leaf_first, i, count))
			continue;
		address -= !was_interrupted(leaf_first, i);
		stack = profile_add_call(naming->profile, stack, kernel_frame(naming, address));
	}
	return stack;
}

static bool calls_tracer(const struct naming *naming, u32 frame)
{
	const char *name =
		profile_string(naming->profile, profile_frame(naming->profile, frame)->name);

	return has_prefix(name, "bpf_trace_run") || strstr(name, "_sched_switch") ||
	       strstr(name, "_irq_handler_exit");
}

u32 push_waiting_kernel(struct naming *naming, u32 stack, const u64 *leaf_first, size_t count)
{
	for (size_t i = count; i--;) {
		u32 frame = kernel_frame(naming, leaf_first[i] - 1);

		if (i < MAX_TRACER_FRAMES && calls_tracer(naming, frame))
			break;
		stack = profile_add_call(naming->profile, stack, frame);
	}
	return stack;
}

u32 push_interrupt_kernel(struct naming *naming, u32 stack, const u64 *leaf_first, size_t count)
{
	size_t first = min(count, (size_t)MAX_TRACER_FRAMES);

	if (!count)
		return stack;
	while (first > 1 && !calls_tracer(naming, kernel_frame(naming, leaf_first[first - 1] - 1)))
		first--;
	stack = push_kernel(naming, stack, leaf_first + first, count - first);
	return push_kernel(naming, stack, leaf_first, 1);
}
