// SPDX-License-Identifier: BSD-2-Clause
/* An ELF file of little else than Go's tables: a real one is too large to mutate to any effect. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	exercise_binary(data, size);
	return 0;
}
