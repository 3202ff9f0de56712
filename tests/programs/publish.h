/* SPDX-License-Identifier: BSD-2-Clause */
/* The ways in which a JIT compiler tells debuggers and profilers about a function. */
#pragma once

#include <elf.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "workload.h"

#define MAX_NAME 32
#define MAX_EH_FRAME 128

struct function {
	void *code;
	size_t size;
	const char *name;
	const void *eh_frame; /* with absolute addresses */
	size_t eh_frame_size;
};

extern const Elf64_Ehdr __ehdr_start;

struct gdb_entry {
	struct gdb_entry *next, *previous;
	const void *image;
	uint64_t image_size;
};

volatile struct {
	uint32_t version, action;
	struct gdb_entry *relevant_entry, *first_entry;
} __jit_debug_descriptor __attribute__((used)) = { .version = 1 };

#define SECTION_NAMES "\0.text\0.eh_frame\0.symtab\0.strtab"

static struct gdb_image {
	Elf64_Ehdr header;
	Elf64_Shdr sections[5];
	Elf64_Sym symbols[2];
	char eh_frame[MAX_EH_FRAME];
	char strings[sizeof(SECTION_NAMES) + MAX_NAME];
} gdb_image;

#define AT(member) .sh_offset = offsetof(struct gdb_image, member)

/* A later function has the same entry and image, as it may when they come from malloc(). */
static inline void register_with_gdb(const struct function *function)
{
	static struct gdb_entry entry = { .image = &gdb_image, .image_size = sizeof(gdb_image) };

	__jit_debug_descriptor.first_entry = NULL;
	gdb_image = (struct gdb_image){
		.header = { .e_type = ET_REL,
			    .e_machine = __ehdr_start.e_machine,
			    .e_version = EV_CURRENT,
			    .e_shoff = offsetof(struct gdb_image, sections),
			    .e_ehsize = sizeof(Elf64_Ehdr),
			    .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = 5,
			    .e_shstrndx = 4 },
		.sections = { {},
			      { .sh_name = 1,
				.sh_type = SHT_NOBITS,
				.sh_flags = SHF_ALLOC | SHF_EXECINSTR,
				.sh_addr = (uintptr_t)function->code,
				.sh_size = function->size },
			      { .sh_name = 7,
				.sh_type = SHT_PROGBITS,
				AT(eh_frame),
				.sh_size = function->eh_frame_size },
			      { .sh_name = 17,
				.sh_type = SHT_SYMTAB,
				AT(symbols),
				.sh_size = sizeof(gdb_image.symbols),
				.sh_link = 4 },
			      { .sh_name = 25,
				.sh_type = SHT_STRTAB,
				AT(strings),
				.sh_size = sizeof(gdb_image.strings) } },
		.symbols[1] = { .st_name = sizeof(SECTION_NAMES),
				.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
				.st_shndx = 1,
				.st_size = function->size },
		.strings = SECTION_NAMES,
	};
	memcpy(gdb_image.header.e_ident, __ehdr_start.e_ident, EI_NIDENT);
	if (function->eh_frame)
		memcpy(gdb_image.eh_frame, function->eh_frame, function->eh_frame_size);
	snprintf(gdb_image.strings + sizeof(SECTION_NAMES), MAX_NAME, "%s", function->name);
	__asm__ volatile("" ::: "memory");
	__jit_debug_descriptor.first_entry = &entry;
}

static inline void dump_bytes(int fd, const void *bytes, size_t size)
{
	if (write(fd, bytes, size) != (ssize_t)size)
		err(1, "write");
}

static inline void dump_record_header(int fd, uint32_t id, size_t size)
{
	uint64_t time = clock_us(CLOCK_MONOTONIC) * 1000;

	dump_bytes(fd, (uint32_t[]){ id, 16 + size }, 8);
	dump_bytes(fd, &time, sizeof(time));
}

/* Makes ./jit-PID.dump. */
static inline int open_jitdump(void)
{
	uint32_t header[10] = { 0x4a695444, 1, sizeof(header), __ehdr_start.e_machine };
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
	if (fd < 0 || mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED)
		err(1, "%s", path);
	dump_bytes(fd, header, sizeof(header));
	return fd;
}

static inline void add_to_jitdump(const struct function *function)
{
	uint64_t address = (uintptr_t)function->code;
	uint64_t load[5] = { 0, address, address, function->size };
	uint64_t unwinding[3] = { function->eh_frame_size };
	size_t name_size = strlen(function->name) + 1;
	static int fd;

	fd = fd ?: open_jitdump();
	if (function->eh_frame) {
		dump_record_header(fd, 4, sizeof(unwinding) + function->eh_frame_size);
		dump_bytes(fd, unwinding, sizeof(unwinding));
		dump_bytes(fd, function->eh_frame, function->eh_frame_size);
	}
	dump_record_header(fd, 0, sizeof(load) + name_size + function->size);
	dump_bytes(fd, load, sizeof(load));
	dump_bytes(fd, function->name, name_size);
	dump_bytes(fd, function->code, function->size);
}

/* @way is gdb or jitdump. Any other does nothing. */
static inline void publish(const char *way, const struct function *function)
{
	if (!strcmp(way, "gdb"))
		register_with_gdb(function);
	else if (!strcmp(way, "jitdump"))
		add_to_jitdump(function);
}
