/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where each thread has the thread-local variables of one ELF file. */
#pragma once

#include <linux/types.h>

enum tls_model {
	TLS_FIXED,	/* at @offset from the thread pointer */
	TLS_OFFSET,	/* likewise, plus the offset that is stored at @word */
	TLS_MODULE,	/* @word holds the module's index in the thread's DTV */
	TLS_DESCRIPTOR, /* @word holds an offset or, after dlopen(), points to an index */
};

#define MAX_TLS_BLOCK_SIZE 8192

struct tls_block {
	__u64 word; /* the address of a GOT entry, in the file */
	__s64 offset;
	__u32 size;
	__u8 model;  /* enum tls_model */
	__s8 vector; /* from the thread pointer, where the DTV's address is */
	__u8 vector_stride;
};
