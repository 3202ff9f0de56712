/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The names of BPF programs and other code that the kernel has generated during the run. They are
 * kept because the code may have been unloaded by the time its samples are symbolized.
 */
#pragma once

#include <pthread.h>

#include "base/types.h"
#include "bpf/abi/sample.h"

struct kernel_function {
	u64 time;
	u64 start;
	u64 size;
	char name[MAX_SYMBOL_SIZE];
};

/* A zeroed one is empty. */
struct kernel_code {
	pthread_mutex_t lock;
	u64 nr_added;
	struct kernel_function functions[1024]; /* the latest; the kernel names older ones itself */
};

void kernel_code_add(struct kernel_code *code, u64 time, u64 start, u64 size, const char *name);

/* Copies the name of the function that was at @address at @time. False if none is known. */
bool kernel_code_name(struct kernel_code *code, u64 address, u64 time, char name[MAX_SYMBOL_SIZE]);
