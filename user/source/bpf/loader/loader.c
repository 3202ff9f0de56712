// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/loader/loader.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "base/io.h"
#include "base/log.h"
#include "source/bpf/loader/prune.h"

#define LICENSE "Dual BSD/GPL"
#define VERIFIER_LOG_SIZE (16 * MiB)
#define MAX_LOAD_ATTEMPTS 5 /* the verifier gives up with EAGAIN when a signal is pending */

int loader_init(struct loader *loader, struct bpf_object *object, const void *image, size_t size)
{
	struct bpf_map *map;

	*loader = (struct loader){ .object = object, .lock = PTHREAD_MUTEX_INITIALIZER };
	bpf_object__for_each_map(map, object)
		vec_push(&loader->maps, (struct loader_map){ map, -1, 0 });
	bytecode_link(&loader->code, object, image, size);
	return btf__load_into_kernel(bpf_object__btf(object)) ? -1 : 0;
}

void loader_deinit(struct loader *loader)
{
	vec_for_each(map, &loader->maps)
		close_fd(&map->fd);
	vec_deinit(&loader->maps);
	bytecode_deinit(&loader->code);
}

void loader_set_template(struct loader *loader, const struct bpf_map *map, int inner_fd)
{
	loader->maps.items[bytecode_map_index(loader->object, map)].inner_fd = inner_fd;
}

/* @data is the contents of a map that stands for a section of data, or NULL. */
static int create_map(const struct loader *loader, const struct bpf_map *map, int inner_fd,
		      const void *data)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = bpf_map__map_flags(map),
		    .inner_map_fd = inner_fd);
	int fd __close = -1;

	/* Only this kind of map needs its types. */
	if (bpf_map__type(map) == BPF_MAP_TYPE_TASK_STORAGE) {
		opts.btf_fd = bpf_object__btf_fd(loader->object);
		opts.btf_key_type_id = bpf_map__btf_key_type_id(map);
		opts.btf_value_type_id = bpf_map__btf_value_type_id(map);
	}
	fd = bpf_map_create(bpf_map__type(map), bpf_map__name(map), bpf_map__key_size(map),
			    bpf_map__value_size(map), bpf_map__max_entries(map), &opts);
	if (fd < 0 || (data && bpf_map_update_elem(fd, &(u32){ 0 }, data, BPF_ANY)))
		return -1;
	/* The verifier takes the contents of a frozen map for constants. */
	return opts.map_flags & BPF_F_RDONLY_PROG && bpf_map_freeze(fd) ? -1 : take_fd(&fd);
}

static struct bpf_map *bss_of(const struct loader *loader)
{
	return bpf_object__find_map_by_name(loader->object, ".bss");
}

static const void *initial_value(const struct loader *loader, struct bpf_map *map)
{
	size_t size;

	return map == bss_of(loader) ? NULL : bpf_map__initial_value(map, &size);
}

static int map_fd_at(struct loader *loader, u32 index)
{
	struct loader_map *map = &loader->maps.items[index];
	int fd;

	pthread_mutex_lock(&loader->lock);
	if (map->fd < 0)
		map->fd = create_map(loader, map->definition, map->inner_fd,
				     initial_value(loader, map->definition));
	fd = map->fd;
	pthread_mutex_unlock(&loader->lock);
	return fd;
}

int loader_map_fd(struct loader *loader, const struct bpf_map *map)
{
	return map_fd_at(loader, bytecode_map_index(loader->object, map));
}

int loader_share_bss(struct loader *loader)
{
	struct bpf_map *bss = bss_of(loader);
	int fd = loader_map_fd(loader, bss);
	size_t size;
	void *memory = (void *)bpf_map__initial_value(bss, &size);

	if (fd < 0)
		return -1;
	return mmap(memory, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) == memory ?
		       0 :
		       -1;
}

u64 loader_map_memory(struct loader *loader)
{
	u64 total = 0;

	pthread_mutex_lock(&loader->lock);
	vec_for_each(map, &loader->maps) {
		char text[1024], *field;

		if (map->fd >= 0 &&
		    read_text(text, sizeof(text), "/proc/self/fdinfo/%d", map->fd) > 0 &&
		    (field = strstr(text, "memlock:")))
			total += strtoull(field + strlen("memlock:"), NULL, 10);
	}
	pthread_mutex_unlock(&loader->lock);
	return total;
}

static int bind_maps(struct loader *loader, struct bytecode *code, u32 constants_map,
		     int constants_fd)
{
	vec_for_each(insn, &code->insns) {
		if (!insn_has_map(insn))
			continue;
		insn->imm = (u32)insn->imm == constants_map ? constants_fd :
							      map_fd_at(loader, insn->imm);
		if (insn->imm < 0)
			return -1;
	}
	return 0;
}

static int try_load(union bpf_attr *attr)
{
	int fd = -1;

	for (int i = 0; fd < 0 && i < MAX_LOAD_ATTEMPTS && (!i || errno == EAGAIN); i++)
		fd = (int)syscall(SYS_bpf, BPF_PROG_LOAD, attr, sizeof(*attr));
	return fd;
}

static u32 count_records(const struct bytecode_records *table)
{
	return table->words.count / table->record_words;
}

/* Loads a program that has been refused once more, this time with the verifier's log. */
static void explain_refusal(union bpf_attr *attr, const struct bytecode_records *source)
{
	char *text __free = xcalloc(1, VERIFIER_LOG_SIZE);
	int errnum = errno, fd;
	char *rest;

	attr->log_level = 1;
	attr->log_buf = (uintptr_t)text;
	attr->log_size = VERIFIER_LOG_SIZE;
	attr->line_info = (uintptr_t)source->words.items;
	attr->line_info_cnt = count_records(source);
	attr->line_info_rec_size = source->record_words * sizeof(u32);
	fd = try_load(attr);
	close_fd(&fd);
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		log_debug("%s", line);
	errno = errnum;
}

static void log_verifier_work(int fd, const char *name)
{
	struct bpf_prog_info info = {};
	u32 size = sizeof(info);

	if (!bpf_obj_get_info_by_fd(fd, &info, &size))
		log_debug("the verifier processed %u instructions of %s", info.verified_insns,
			  name);
}

/* libbpf's bpf_prog_load() cannot pass relocations on to the kernel. */
static int load_code(const struct loader *loader, const struct bpf_program *program,
		     struct bytecode *code, u32 attach_id)
{
	struct bytecode_records *functions = &code->tables[TABLE_OF_FUNCTIONS];
	struct bytecode_records *relos = &code->tables[TABLE_OF_FIELD_RELOS];
	union bpf_attr attr;
	int fd;

	/* This table alone gives its instructions in bytes. */
	for (size_t i = 0; i < relos->words.count; i += relos->record_words)
		relos->words.items[i] *= sizeof(struct bpf_insn);

	memset(&attr, 0, sizeof(attr));
	snprintf(attr.prog_name, sizeof(attr.prog_name), "%s", bpf_program__name(program));
	attr.prog_type = bpf_program__type(program);
	attr.prog_flags = attr.prog_type == BPF_PROG_TYPE_SYSCALL ? BPF_F_SLEEPABLE : 0;
	attr.expected_attach_type = bpf_program__expected_attach_type(program);
	attr.attach_btf_id = attach_id;
	attr.license = (uintptr_t)LICENSE;
	attr.insns = (uintptr_t)code->insns.items;
	attr.insn_cnt = code->insns.count;
	attr.prog_btf_fd = bpf_object__btf_fd(loader->object);
	attr.func_info = (uintptr_t)functions->words.items;
	attr.func_info_cnt = count_records(functions);
	attr.func_info_rec_size = functions->record_words * sizeof(u32);
	attr.core_relos = (uintptr_t)relos->words.items;
	attr.core_relo_cnt = count_records(relos);
	attr.core_relo_rec_size = relos->record_words * sizeof(u32);

	fd = try_load(&attr);
	if (log_enabled(LOG_DEBUG) && fd < 0)
		explain_refusal(&attr, &code->tables[TABLE_OF_SOURCE]);
	else if (log_enabled(LOG_DEBUG))
		log_verifier_work(fd, bpf_program__name(program));
	return fd;
}

int loader_load(struct loader *loader, const struct bpf_program *program, const void *constants,
		u32 attach_id)
{
	const struct bpf_map *rodata = bpf_object__find_map_by_name(loader->object, ".rodata");
	u32 index = bytecode_map_index(loader->object, rodata);
	int constants_fd __close = create_map(loader, rodata, 0, constants);
	struct bytecode code __cleanup(bytecode_deinit) = {};

	if (constants_fd < 0)
		return -1;
	prune_code(&code, &loader->code,
		   bytecode_find_function(&loader->code, bpf_object__btf(loader->object),
					  bpf_program__name(program)),
		   (struct constants){ index, constants, bpf_map__value_size(rodata) });
	return bind_maps(loader, &code, index, constants_fd) ?:
		       load_code(loader, program, &code, attach_id);
}
