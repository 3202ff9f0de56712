/* SPDX-License-Identifier: BSD-2-Clause */
/* How BPF is to find a thread's copy of the thread-local variables of Ruby's file. */
#pragma once

#include "bpf/runtime/ruby/abi.h"
#include "symbolize/elf/file.h"

/* Sets the tls fields of @layout. */
bool ruby_find_tls(struct ruby_layout *layout, struct elf_file *file);
