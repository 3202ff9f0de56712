// SPDX-License-Identifier: BSD-2-Clause
#include "record/symbolizer.h"

#include <linux/perf_event.h>

#include "base/log.h"
#include "base/text.h"
#include "frame.h"
#include "runtime/eval_search.h"
#include "symbolize/binary.h"

#define UNKNOWN_NAME "[unknown]"
#define MAX_TRACER_FRAMES 12 /* between a tracepoint and the kernel's stack walk */

static u32 add_frame(struct symbolizer *symbolizer, enum frame_kind kind, const char *name,
		     const char *module)
{
	struct frame frame = {
		.kind = kind,
		.name = profile_add_string(symbolizer->profile, name),
		.module = profile_add_module(symbolizer->profile, module, ""),
	};

	return profile_add_frame(symbolizer->profile, frame);
}

void symbolizer_init(struct symbolizer *symbolizer, struct profile *profile, struct source *source)
{
	*symbolizer = (struct symbolizer){ .profile = profile,
					   .source = source,
					   .lines = source->options->lines,
					   .prefetcher.wake_fd = &source->fd };
	symbolizer->unknown_frame = add_frame(symbolizer, FRAME_NATIVE, UNKNOWN_NAME, "");
	symbolizer->truncated_frame = add_frame(symbolizer, FRAME_TRUNCATED, "[truncated]", "");
	symbolizer->missing_frame = add_frame(symbolizer, FRAME_MISSING, "[missing]", "");
	symbolizer->gc_frame = add_frame(symbolizer, FRAME_GC, "[gc]", "");
	symbolizer->jit =
		(struct jit){ .profile = profile, .unknown_frame = symbolizer->unknown_frame };
}

void symbolizer_forget_modules(struct symbolizer *symbolizer)
{
	u64map_deinit(&symbolizer->module_frames);
}

/* The frames that have been made for a file's addresses. */
struct file_frames {
	struct u64map by_offset; /* where an address's frames are in @lists */
	VEC(u32) lists; /* for each address, a count with is_collector below it, and the frames */
	struct u64map functions; /* the cache of add_function_frame(): frames plus one */
	u32 module;		 /* NO_MODULE until it is first needed */
	bool has_warned;	 /* that the file could not be opened */
};

static void drop_frames(void *state)
{
	struct file_frames *frames = state;

	u64map_deinit(&frames->by_offset);
	vec_deinit(&frames->lists);
	u64map_deinit(&frames->functions);
	frames->module = NO_MODULE;
}

static size_t frames_memory(const void *state)
{
	const struct file_frames *frames = state;

	return (frames->by_offset.capacity + frames->functions.capacity) *
		       sizeof(struct u64map_slot) +
	       frames->lists.capacity * sizeof(*frames->lists.items);
}

static const struct attachment_type file_frames_type = { sizeof(struct file_frames),
							 .invalidate = drop_frames,
							 .deinit = drop_frames,
							 .memory = frames_memory };

static struct file_frames *frames_of(struct mapped_file *file)
{
	return attachment_get(&file->attachments, &file_frames_type);
}

void symbolizer_forget_file(struct mapped_file *file)
{
	drop_frames(frames_of(file));
}

void symbolizer_deinit(struct symbolizer *symbolizer)
{
	u64map_deinit(&symbolizer->kernel_frames);
	symbolizer_forget_modules(symbolizer);
}

/* The plumbing among a runtime's generated code is its interpreter, which is never shown. */
static enum frame_role role_of(const struct mapped_file *file, const char *name, u64 address)
{
	const struct runtime *runtime = runtime_of(file);

	if (!runtime || !runtime->type->is_plumbing || (name && !runtime->type->is_plumbing(name)))
		return ROLE_NONE;
	address += runtime->code_offsets.start - runtime->code_address;
	return range_holds(runtime->generated, address, 1) ? ROLE_EVAL : ROLE_PLUMBING;
}

static u32 module_of(struct profile *profile, struct mapped_file *file)
{
	struct file_frames *known = frames_of(file);

	if (known->module == NO_MODULE)
		known->module = profile_add_module(
			profile, file->path, file->binary ? binary_build_id(file->binary) : "");
	return known->module;
}

static u32 add_source_frame(struct profile *profile, struct mapped_file *file,
			    const struct location *location, u32 index, u32 offset)
{
	const struct source_frame *source = &location->frames[index];
	char *unnamed __free =
		source->name ? NULL :
			       xasprintf("%s+0x%llx", base_name(file->path), location->start);
	struct frame frame = {
		.kind = index ? FRAME_INLINED : FRAME_NATIVE,
		.role = role_of(file, source->name, location->start),
		.name = profile_add_string(profile, source->name ?: unnamed),
		.module = module_of(profile, file),
		.file = source->file ? profile_add_string(profile, source->file) : NO_STRING,
		.short_file =
			source->file ? profile_add_string(profile, source->short_file) : NO_STRING,
		.line = source->line,
		.offset = offset,
	};

	return profile_add_frame(profile, frame);
}

/*
 * Spelling out a function's name and finding its role are slow, and so are done once. Functions
 * with different names may have the same start.
 */
static u32 add_function_frame(struct profile *profile, struct mapped_file *file,
			      const struct location *location, u32 offset)
{
	const char *name = location->frames[0].name;
	struct u64map_slot *slot;

	if (location->frames[0].file || offset)
		return add_source_frame(profile, file, location, 0, offset);
	slot = u64map_insert(&frames_of(file)->functions, 2 * location->start + !name);
	if (!slot->value ||
	    (name &&
	     strcmp(name, profile_string(profile, profile_frame(profile, slot->value - 1)->name))))
		slot->value = add_source_frame(profile, file, location, 0, 0) + 1ULL;
	return slot->value - 1;
}

static void warn_if_unopened(const struct mapped_file *file, struct file_frames *known)
{
	if (file->open_errno && !known->has_warned)
		log_warning("cannot open %s: %s; its code has no names and no unwind table%s",
			    file->path,
			    file->open_errno == ESTALE ? "it has been replaced" :
							 strerror(file->open_errno),
			    errno_remedy(file->open_errno));
	known->has_warned = true;
}

/* Starts a list in @known, which later lookups of the @place find. */
static u32 *add_list(struct file_frames *known, const struct file_address *place, u32 count)
{
	vec_push(&known->lists, count << 1 | is_in_collector(place->file, place->address));
	u64map_insert(&known->by_offset, place->offset)->value = known->lists.count;
	return vec_extend(&known->lists, count);
}

/* The run is empty if the offset has not been looked up. */
static struct frame_run find_run(const struct file_frames *known, u64 offset)
{
	u64 at = u64map_get(&known->by_offset, offset);

	if (!at)
		return (struct frame_run){};
	return (struct frame_run){ &known->lists.items[at], known->lists.items[at - 1] >> 1,
				   known->lists.items[at - 1] & 1 };
}

static void add_location(struct symbolizer *symbolizer, const struct file_address *place,
			 const struct location *location)
{
	u32 *frames = add_list(frames_of(place->file), place, location->count);
	/* Offsets make many more frames and stacks distinct, and only a recording keeps them. */
	bool keeps_offset = symbolizer->source->options->details && place->address <= ~0U;
	u32 offset = keeps_offset ? place->address : 0;

	frames[0] = add_function_frame(symbolizer->profile, place->file, location, offset);
	for (u32 i = 1; i < location->count; i++)
		frames[i] = add_source_frame(symbolizer->profile, place->file, location, i, offset);
}

static void name_in_file(struct symbolizer *symbolizer, struct file_frames *known,
			 const struct mapping *mapping, u64 address)
{
	struct file_address place = { mapping->file, mapping_file_offset(mapping, address), 0 };
	struct debug_query query;
	struct location location;

	warn_if_unopened(place.file, known);
	if (!mapping_file_address(mapping, address, &place.address)) {
		location.start = place.offset;
		location.frames[0] = (struct source_frame){};
		*add_list(known, &place, 1) =
			add_source_frame(symbolizer->profile, place.file, &location, 0, 0);
	} else if (binary_try_locate(place.file->binary, place.address, symbolizer->lines,
				     &location, &query)) {
		add_location(symbolizer, &place, &location);
	} else {
		deferred_frames(symbolizer->deferred_addresses.count, add_list(known, &place, 2));
		vec_push(&symbolizer->deferred_addresses, place);
		vec_push(&symbolizer->prefetcher.waiting, query);
	}
}

size_t symbolizer_deferred_size(const struct symbolizer *symbolizer)
{
	return symbolizer->deferred_addresses.count *
		       (sizeof(struct file_address) + sizeof(struct debug_query)) +
	       symbolizer->deferred.calls.count * sizeof(struct stack);
}

void symbolizer_keep_files(struct symbolizer *symbolizer, u64 time)
{
	vec_for_each(place, &symbolizer->deferred_addresses)
		place->file->last_used = time;
}

struct deferred_stacks symbolizer_resolve(struct symbolizer *symbolizer)
{
	const struct file_address *places = symbolizer->deferred_addresses.items;
	size_t count = symbolizer->deferred_addresses.count;
	struct frame_run *runs __free = xcalloc(count, sizeof(*runs));
	struct deferred_stacks stacks = symbolizer->deferred;
	struct location location;

	prefetcher_finish(&symbolizer->prefetcher);
	for (size_t i = 0; i < count; i++) {
		binary_locate(places[i].file->binary, places[i].address, symbolizer->lines,
			      &location);
		add_location(symbolizer, &places[i], &location);
	}
	for (size_t i = 0; i < count; i++)
		runs[i] = find_run(frames_of(places[i].file), places[i].offset);
	deferred_stacks_resolve(&stacks, symbolizer->profile, runs);
	vec_deinit(&symbolizer->deferred_addresses);
	symbolizer->deferred = (struct deferred_stacks){};
	return stacks;
}

/* Some compilers write their code to a memory file, and run it through a second mapping. */
static bool is_jit_code(const struct mapping *mapping, u64 address)
{
	return !mapping->file ||
	       (mapping->file->in_memory && !mapping_file_address(mapping, address, &address));
}

struct frame_run name_native(struct symbolizer *symbolizer, struct process *process, u64 address)
{
	const struct mapping *mapping = process ? mapping_at(&process->mappings, address) : NULL;
	struct file_frames *known;
	struct frame_run run;
	u64 offset;

	if (!mapping)
		return (struct frame_run){ .frames = &symbolizer->unknown_frame, .count = 1 };
	if (is_jit_code(mapping, address)) {
		symbolizer->jit_frame =
			jit_frame(&symbolizer->jit, process, address, symbolizer->time);
		return (struct frame_run){ .frames = &symbolizer->jit_frame, .count = 1 };
	}

	mapping->file->last_used = symbolizer->time;
	known = frames_of(mapping->file);
	offset = mapping_file_offset(mapping, address);
	run = find_run(known, offset);
	if (run.count)
		return run;
	name_in_file(symbolizer, known, mapping, address);
	return find_run(known, offset);
}

/* Returns the frame's number plus one, as the caches hold it. */
static u64 name_kernel(struct symbolizer *symbolizer, u64 address)
{
	struct source *source = symbolizer->source;
	char buffer[MAX_SYMBOL_SIZE];
	bool is_named =
		kernel_code_name(&source->sideband.new_code, address, symbolizer->time, buffer) ||
		source->ops->name_kernel_address(source, address, buffer);
	const char *symbol = is_named ? buffer : UNKNOWN_NAME;
	const char *module = strchr(symbol, ' ');
	char *name __free = xstrndup(symbol, strcspn(symbol, " "));
	bool may_go = module || has_prefix(name, "bpf_") || !strcmp(name, UNKNOWN_NAME);
	u64 frame =
		add_frame(symbolizer, FRAME_KERNEL, name, module ? module + 1 : "[kernel]") + 1ULL;

	u64map_insert(may_go ? &symbolizer->module_frames : &symbolizer->kernel_frames, address)
		->value = frame;
	return frame;
}

static u32 kernel_frame(struct symbolizer *symbolizer, u64 address)
{
	u64 frame = u64map_get(&symbolizer->kernel_frames, address) ?:
			    u64map_get(&symbolizer->module_frames, address);

	return (frame ?: name_kernel(symbolizer, address)) - 1;
}

/*
 * Whether address @i is an interrupted instruction, and not a return address. It is if it comes
 * first, or follows the marker that the kernel may leave where its walk crosses an interrupt.
 */
static bool was_interrupted(const u64 *addresses, size_t i)
{
	return i == 0 || addresses[i - 1] >= PERF_CONTEXT_MAX;
}

/*
 * Whether address @i is a link register that names no caller of its own. It names one only while
 * the function has neither saved it nor made a call.
 */
static bool is_spare_lr(struct symbolizer *symbolizer, const u64 *addresses, size_t i, size_t count)
{
	if (!ARCH_KERNEL_STACK_HAS_LR || i == 0 || !was_interrupted(addresses, i - 1))
		return false;
	return (i + 1 < count && addresses[i + 1] == addresses[i]) ||
	       kernel_frame(symbolizer, addresses[i] - 1) ==
		       kernel_frame(symbolizer, addresses[i - 1]);
}

u32 push_kernel(struct symbolizer *symbolizer, u32 stack, const u64 *leaf_first, size_t count)
{
	for (size_t i = count; i--;) {
		u64 address = leaf_first[i];

		if (!address || address >= PERF_CONTEXT_MAX ||
		    is_spare_lr(symbolizer, leaf_first, i, count))
			continue;
		address -= !was_interrupted(leaf_first, i);
		stack = symbolizer_add_call(symbolizer, stack, kernel_frame(symbolizer, address));
	}
	return stack;
}

static bool calls_tracer(const struct symbolizer *symbolizer, u32 frame)
{
	const char *name = profile_string(symbolizer->profile,
					  profile_frame(symbolizer->profile, frame)->name);

	return has_prefix(name, "bpf_trace_run") || strstr(name, "_sched_switch") ||
	       strstr(name, "_irq_handler_exit");
}

u32 push_waiting_kernel(struct symbolizer *symbolizer, u32 stack, const u64 *leaf_first,
			size_t count)
{
	for (size_t i = count; i--;) {
		u32 frame = kernel_frame(symbolizer, leaf_first[i] - 1);

		if (i < MAX_TRACER_FRAMES && calls_tracer(symbolizer, frame))
			break;
		stack = symbolizer_add_call(symbolizer, stack, frame);
	}
	return stack;
}

u32 push_interrupt_kernel(struct symbolizer *symbolizer, u32 stack, const u64 *leaf_first,
			  size_t count)
{
	size_t first = min(count, (size_t)MAX_TRACER_FRAMES);

	if (!count)
		return stack;
	while (first > 1 &&
	       !calls_tracer(symbolizer, kernel_frame(symbolizer, leaf_first[first - 1] - 1)))
		first--;
	stack = push_kernel(symbolizer, stack, leaf_first + first, count - first);
	return push_kernel(symbolizer, stack, leaf_first, 1);
}
