/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the layout of one build of CRuby, from a table for each release and from the ELF file. */
#pragma once

#include "bpf/runtime/ruby/abi.h"
#include "symbolize/elf/symbols.h"

#define RUBY(major, minor) ((major)*100U + (minor))

/*
 * @during_gc is the address of rb_during_gc(), and @gc_count the symbol rb_gc_count(). Returns NULL
 * on success, and otherwise the reason why the build cannot be read.
 */
const char *ruby_fill_layout(struct ruby_layout *layout, struct elf_file *file, u32 release,
			     u64 during_gc, const struct symbol_query *gc_count);
