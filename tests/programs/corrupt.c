// SPDX-License-Identifier: BSD-2-Clause
/*
 * corrupt FILE PART SEED: damage a 64-bit ELF file in place, in a way that still lets it run.
 * PART is a section's name, "section-headers", or "section-offset" for where those are.
 */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "workload.h"

/* Sparse damage gets further into a parser than noise, which fails its first check. */
static void scramble(char *bytes, size_t size)
{
	for (size_t i = 0; i <= size / 8; i++)
		bytes[random() % size] = (char)random();
}

static void damage(char *file, const char *part)
{
	Elf64_Ehdr *header = (Elf64_Ehdr *)file;
	Elf64_Shdr *sections = (Elf64_Shdr *)(file + header->e_shoff);
	const char *names = file + sections[header->e_shstrndx].sh_offset;

	if (strcmp(part, "section-offset") == 0) {
		header->e_shoff = (Elf64_Off)random() << 24;
		return;
	}
	if (strcmp(part, "section-headers") == 0) {
		scramble((char *)sections, header->e_shnum * sizeof(*sections));
		return;
	}
	for (int i = 0; i < header->e_shnum; i++) {
		if (strcmp(part, names + sections[i].sh_name) == 0) {
			scramble(file + sections[i].sh_offset, sections[i].sh_size);
			return;
		}
	}
	errx(1, "there is no section %s", part);
}

int main(int argc, char **argv)
{
	int fd = open(argument(argc, argv, 1), O_RDWR);
	struct stat status;
	char *file;

	if (fd < 0 || fstat(fd, &status))
		err(1, "%s", argv[1]);
	file = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (file == MAP_FAILED)
		err(1, "%s", argv[1]);
	srandom(number_argument(argc, argv, 3));
	damage(file, argument(argc, argv, 2));
	return 0;
}
