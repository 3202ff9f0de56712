/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An unwind table for a vDSO that has none, like arm64's. A guess there loses the stack pointer,
 * and only a caller with a frame record finds it again. A function that never touches the stack
 * needs no guess.
 */
#pragma once

#include "symbolize/elf_file.h"
#include "symbolize/unwind_table.h"

/* False if there is no such function. */
bool vdso_unwind_table(struct elf_file *file, struct unwind_table *table);
