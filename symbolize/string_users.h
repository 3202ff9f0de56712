/* SPDX-License-Identifier: BSD-2-Clause */
/* Finding code by a string constant that it uses, which stripping leaves in place. */
#pragma once

#include "symbolize/binary.h"

#define MAX_STRING_USERS 8

/*
 * Gives the addresses of the instructions that take the address of @text, and returns how many
 * there are; or 0 if there are too many. @neighbour is the start of any function that was linked
 * with them, and shows how such code reaches its data.
 */
size_t find_string_users(struct binary *binary, const char *text, u64 neighbour,
			 u64 users[MAX_STRING_USERS]);
