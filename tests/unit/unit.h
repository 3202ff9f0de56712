/* SPDX-License-Identifier: BSD-2-Clause */
/* What the unit tests share: cmocka, seeded random numbers, and programs built for the test. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/vec.h"
#include "symbolize/binary.h"
#include "symbolize/range.h"

/* Like fail_msg(), but it says why in TAP output too. */
#define expect(condition, ...)                    \
	do {                                      \
		if (!(condition)) {               \
			print_error(__VA_ARGS__); \
			print_error("\n");        \
			fail();                   \
			abort();                  \
		}                                 \
	} while (0)

/* A test whose state is the flags to build with. */
#define built_with(test, flags)                                                        \
	{                                                                              \
		.name = #test " " flags, .test_func = (test), .initial_state = (flags) \
	}

/* The same numbers on every run, unless TEST_SEED is set to another number. */
u64 random_u64(void);
u64 random_below(u64 limit);

/* A path in a folder that goes when the program ends. It is valid until then. */
const char *scratch_path(const char *name);

/* Runs a command, in which $T is that folder. */
bool shell_succeeds(const char *format, ...) __printf(1, 2);
#define shell(...) assert_true(shell_succeeds(__VA_ARGS__))

struct bytes {
	u8 *items;
	size_t count, capacity;
};

struct bytes read_file(const char *path);
void put_integer(struct bytes *bytes, u64 value, size_t size);

/* Builds tests/unit/specimen.c into the scratch folder. */
const char *build_specimen(const char *name, const char *flags);

/* Likewise tests/unit/nested.cc. @compiler has its flags with it. */
const char *build_nested(const char *name, const char *compiler);

/* Strips a program, and leaves its symbols in .gnu_debugdata, after a trip through @filter. */
void pack_mini_debug_info(const char *path, const char *filter);

/* What nm says the address of @symbol is. */
u64 address_of(const char *path, const char *symbol);

/* Also starts counting warnings afresh. */
struct binary *open_binary(const char *path);
struct binary *open_binary_with(const char *path, struct debug_search search);
extern unsigned int nr_warnings;

/* Valid until the next call. */
const struct location *locate(struct binary *binary, u64 address, bool lines);

/* The contents of the section @name, as a range of the file. */
struct range section_of(const char *path, const char *name);

/* Makes an ELF64 file one that has no section headers. */
void remove_section_headers(const char *path);
