/* SPDX-License-Identifier: BSD-2-Clause */
/* The names of this architecture's system calls. */
#pragma once

/* To be freed. NULL for a negative number; the number itself for one newer than the build. */
char *system_call_name(int number);
