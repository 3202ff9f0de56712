/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Thread-local storage on arm64. arch/README.md says what each name here means. */
#pragma once

#include <elf.h>
#include <linux/types.h>

#define ARCH_TLS_MODULE_RELOCATION R_AARCH64_TLS_DTPMOD
#define ARCH_TLS_OFFSET_RELOCATION R_AARCH64_TLS_TPREL
#define ARCH_TLS_DESCRIPTOR_RELOCATION R_AARCH64_TLSDESC
#define ARCH_TLS_OFFSET_BIAS 0
#define ARCH_TLS_BLOCK_BIAS 0
#define ARCH_TLS_VECTOR 0

/* @alignment is a power of two. */
static inline __s64 arch_program_tls_offset(__u64 size, __u64 alignment)
{
	return alignment > 16 ? (__s64)alignment : 16;
}
