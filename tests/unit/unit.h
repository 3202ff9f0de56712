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

/* What nm says the address of @symbol is. */
u64 address_of(const char *path, const char *symbol);

/* Also starts counting warnings afresh. */
struct binary *open_binary(const char *path);
extern unsigned int nr_warnings;

/* Makes an ELF64 file one that has no section headers. */
void remove_section_headers(const char *path);
