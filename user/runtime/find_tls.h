/* SPDX-License-Identifier: BSD-2-Clause */
/* Works out how BPF can find a thread's TLS block for a runtime's file. */
#pragma once

#include "bpf/abi/tls_block.h"
#include "symbolize/elf/file.h"

/* Returns false if the file has no TLS, or no usable relocation. */
bool find_tls(struct tls_block *tls, struct elf_file *file);
