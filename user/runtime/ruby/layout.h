/* SPDX-License-Identifier: BSD-2-Clause */
/* The layout of one build of CRuby: a table for each release, and the rest from the file. */
#pragma once

#include "bpf/runtime/ruby/abi.h"
#include "symbolize/elf/symbols.h"

#define RUBY(major, minor) ((major)*100U + (minor))

/* The last two are rb_during_gc() and rb_gc_count(). Returns why it cannot be done, or NULL. */
const char *ruby_fill_layout(struct ruby_layout *layout, struct elf_file *file, u32 release,
			     u64 during_gc, const struct symbol_query *gc_count);
