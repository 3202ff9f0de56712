/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds code by a string constant that the code uses. This also works in a stripped file. */
#pragma once

#include "symbolize/binary.h"

#define MAX_STRING_USERS 8

/*
 * Fills @users with the addresses of the instructions that load the address of @text. Returns their
 * number, or 0 if there are more than MAX_STRING_USERS. @neighbour is the start of any function
 * that was linked with that code. Its prologue gives the base from which the code addresses its
 * data, such as the TOC pointer on ppc64le.
 */
size_t find_string_users(struct binary *binary, const char *text, u64 neighbour,
			 u64 users[MAX_STRING_USERS]);
