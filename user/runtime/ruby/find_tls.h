/* SPDX-License-Identifier: BSD-2-Clause */
/* Works out how BPF can find a thread's TLS block for Ruby's file, which holds ruby_current_ec. */
#pragma once

#include "bpf/runtime/ruby/abi.h"
#include "symbolize/elf/file.h"

/* Sets the tls fields of @layout. Returns false if the file has no TLS, or no usable relocation. */
bool ruby_find_tls(struct ruby_layout *layout, struct elf_file *file);
