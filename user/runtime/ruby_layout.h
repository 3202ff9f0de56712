/* SPDX-License-Identifier: BSD-2-Clause */
/* The layout of one build of CRuby: a table for each release, and the rest from the file. */
#pragma once

#include "bpf/shared_ruby.h"
#include "symbolize/elf_file.h"

#define RUBY(major, minor) ((major)*100U + (minor))

/* @during_gc is the address of rb_during_gc(). Returns why it cannot be done, or NULL. */
const char *ruby_fill_layout(struct ruby_layout *layout, struct elf_file *file, u32 release,
			     u64 during_gc);
