/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Thread-local storage on ppc64le. arch/README.md says what each name here means. */
#pragma once

#include <elf.h>
#include <linux/types.h>

#define ARCH_TLS_MODULE_RELOCATION R_PPC64_DTPMOD64
#define ARCH_TLS_OFFSET_RELOCATION R_PPC64_TPREL64
#define ARCH_TLS_DESCRIPTOR_RELOCATION (~0U)
#define ARCH_TLS_OFFSET_BIAS 0x7000
#define ARCH_TLS_BLOCK_BIAS 0x8000
#define ARCH_TLS_VECTOR (-8)

/* @alignment is a power of two. */
static inline __s64 arch_program_tls_offset(__u64 size, __u64 alignment)
{
	return 0;
}
