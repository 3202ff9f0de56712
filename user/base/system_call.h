/* SPDX-License-Identifier: BSD-2-Clause */
/* The names of this architecture's system calls. */
#pragma once

/*
 * Returns a string that the caller frees, or NULL for a negative @number. A call that is newer than
 * the build's headers is named by its number.
 */
char *system_call_name(int number);
