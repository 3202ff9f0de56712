// SPDX-License-Identifier: BSD-2-Clause
/*
 * Ruby installs no headers for these structures, so tests/selftests/ruby.sh checks the offsets by
 * exercising every field.
 */
#include "runtime/ruby/layout.h"

#include <pthread.h>

#include "decode.h"
#include "frame.h"
#include "runtime/find_tls.h"

/* rb_vm_t contains mutexes, whose size depends on the C library. */
#define VM_LOCK 48
#define SHAPES_TO_OBJSPACE (712 + sizeof(pthread_mutex_t)) /* in 3.2 */

/* So does rb_thread_t. @offset is that on x86-64, where a mutex has 40 bytes. */
#define ROOT_FIBER_AT(offset) .thread_root_fiber = ((offset)-40 + sizeof(pthread_mutex_t))

#define MIN_OBJSPACE_OFFSET 512
#define MAX_OBJSPACE_OFFSET 16384
#define DURING_GC_SIZE 64 /* bytes to decode of rb_during_gc() and of rb_gc_count() */
#define MIN_COUNT_OFFSET 256

#define MAX_DATA_SIZE (16 * MiB)
#define MIN_FIRST_SERIAL 224
#define MAX_FIRST_SERIAL 288

#define FROM_3_2 .thread_context = 48, .body_lines = 112, .array_length_mask = 0x7f
#define FROM_3_3                                                                             \
	FROM_3_2, .thread_queue = 72, .frame_size = 56, .class_names = RUBY_NAMES_IN_FIELDS, \
		  .class_path = 152, .old_flags = 0x20

static const struct {
	u32 release;
	struct ruby_layout layout;
} releases[] = {
	{ RUBY(3, 1),
	  { .thread_context = 40,
	    .thread_queue = 104,
	    .yields_in_lock = true,
	    ROOT_FIBER_AT(328),
	    .body_lines = 120,
	    .array_length_mask = 3,
	    .frame_size = 64,
	    .class_names = RUBY_NAMES_IN_TABLE,
	    .singleton_flag = 0x1000,
	    .old_flags = 0x60,
	    .last_operator = 169,
	    .objspace_flags = 16,
	    .has_short_strings = true } },
	{ RUBY(3, 2),
	  { FROM_3_2, .thread_queue = 56, .yields_in_lock = true, ROOT_FIBER_AT(280),
	    .frame_size = 64, .class_names = RUBY_NAMES_BY_SHAPE, .singleton_flag = 0x1000,
	    .old_flags = 0x60, .last_operator = 169, .objspace_flags = 16 } },
	{ RUBY(3, 3),
	  { FROM_3_3, ROOT_FIBER_AT(408), .class_attached = 128, .singleton_flag = 0x1000,
	    .last_operator = 169, .objspace_flags = 16 } },
	{ RUBY(3, 4),
	  { FROM_3_3, ROOT_FIBER_AT(424), .class_attached = 128, .singleton_flag = 0x2000,
	    .last_operator = 170, .objspace_flags = 20, .body_parent = 160,
	    .merges_rescue = true } },
	{ RUBY(4, 0),
	  { FROM_3_3, ROOT_FIBER_AT(432), .class_attached = 136, .singleton_flag = 0x2000,
	    .last_operator = 171, .objspace_flags = 28, .body_parent = 168, .merges_rescue = true,
	    .hides_internal = true } },
};

/*
 * Returns the offset of objspace in rb_vm_t. rb_during_gc() loads that field, and its next load is
 * of the objspace's flags. Returns 0 for a build with a modular GC, whose code differs.
 */
static u16 find_objspace(struct elf_file *file, u64 during_gc, u8 flags)
{
	struct cursor code = elf_read_address(file, during_gc, DURING_GC_SIZE);
	s64 last = 0;

	for (size_t at = 0; at + sizeof(u64) <= code.end; at += ARCH_INSN_ALIGNMENT) {
		s64 offset;

		cursor_seek(&code, at);
		offset = arch_load_offset(cursor_u64(&code));
		if (last >= MIN_OBJSPACE_OFFSET && last < MAX_OBJSPACE_OFFSET &&
		    (offset == flags || offset == round_down(flags, sizeof(u64))))
			return last;
		last = offset ?: last;
	}
	return 0;
}

/* Returns the offset of the objspace's GC count, which rb_gc_count() loads last; or 0. */
static u16 find_gc_count(struct elf_file *file, const struct symbol_query *gc_count)
{
	struct cursor code = elf_read_address(
		file, gc_count->address, min(gc_count->size, (u64)DURING_GC_SIZE) + sizeof(u64));
	u16 found = 0;

	for (size_t at = 0; at + sizeof(u64) < code.end; at += ARCH_INSN_ALIGNMENT) {
		s64 offset;

		cursor_seek(&code, at);
		offset = arch_load_offset(cursor_u64(&code));
		if (offset >= MIN_COUNT_OFFSET && offset < MAX_OBJSPACE_OFFSET &&
		    offset % sizeof(u64) == 0)
			found = offset;
	}
	return found;
}

/*
 * Lists the candidates for ruby_global_symbols, which BPF then tests in the process. In the file,
 * that struct holds only last_id, the number of built-in symbols, and is otherwise zero.
 */
static void find_symbol_tables(struct elf_file *file, struct ruby_layout *layout)
{
	struct elf_section section;
	struct cursor data;
	size_t count = 0;

	if (!elf_section_by_name(file, ".data", &section))
		return;
	data = elf_read_address(file, section.header.sh_addr,
				min((u64)section.header.sh_size, MAX_DATA_SIZE));
	while (cursor_left(&data) >= 3 * sizeof(u64) && count < RUBY_MAX_SYMBOL_TABLES) {
		u64 address = section.header.sh_addr + data.position, serial = cursor_u64(&data);
		struct cursor rest = data;

		if (serial >= MIN_FIRST_SERIAL && serial < MAX_FIRST_SERIAL && !cursor_u64(&rest) &&
		    !cursor_u64(&rest))
			layout->symbol_tables[count++] = address;
	}
}

const char *ruby_fill_layout(struct ruby_layout *layout, struct elf_file *file, u32 release,
			     u64 during_gc, const struct symbol_query *gc_count)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(releases) && releases[i].release != release)
		i++;
	if (i == ARRAY_SIZE(releases))
		return "only Ruby 3.1 to 4.0 can be read";
	memcpy(layout, &releases[i].layout, sizeof(*layout));
	if (!find_tls(&layout->tls, file))
		return "its thread-local variables cannot be found";

	find_symbol_tables(file, layout);
	layout->vm_lock_owner = VM_LOCK + sizeof(pthread_mutex_t);
	layout->vm_objspace = find_objspace(file, during_gc, layout->objspace_flags);
	layout->objspace_count = find_gc_count(file, gc_count);
	if (layout->class_names == RUBY_NAMES_BY_SHAPE && layout->vm_objspace > SHAPES_TO_OBJSPACE)
		layout->vm_shapes = layout->vm_objspace - SHAPES_TO_OBJSPACE;
	return NULL;
}
