// SPDX-License-Identifier: BSD-2-Clause
#include "process/jit/catalog.h"

#include "base/hash.h"
#include "process/jit/anchors.h"
#include "process/jit/dumped.h"
#include "process/jit/listed.h"
#include "symbolize/binary.h"
#include "symbolize/demangle.h"

#define MAX_DEMANGLED_BYTES (16 * MiB) /* beyond this, the cache is emptied */

struct catalog {
	bool has_anchors; /* for the present mappings */
	u32 inner_pid;	  /* 0 until the first search */
	struct jit_anchors anchors;
	struct jit_dump dump;
	struct jit_list gdb, libgcc;
	struct demangler demangler;
	struct u64map demangled; /* by a hash of the mangled name */
	size_t demangled_bytes;
};

static void forget_anchors(void *state)
{
	struct catalog *catalog = state;

	catalog->has_anchors = false;
}

static void forget_names(struct catalog *catalog)
{
	u64map_for_each(slot, &catalog->demangled)
		free(slot->pointer);
	u64map_deinit(&catalog->demangled);
	catalog->demangled_bytes = 0;
}

static void free_catalog(void *state)
{
	struct catalog *catalog = state;

	jit_anchors_deinit(&catalog->anchors);
	jit_index_deinit(&catalog->dump.index);
	jit_index_deinit(&catalog->gdb.index);
	jit_index_deinit(&catalog->libgcc.index);
	forget_names(catalog);
}

static const struct attachment_type catalog_type = { sizeof(struct catalog),
						     .invalidate = forget_anchors,
						     .deinit = free_catalog };

void jit_catalog_open(struct process *process)
{
	attachment_get(&process->attachments, &catalog_type);
}

static void find_anchors(struct catalog *catalog, const struct process *process)
{
	struct jit_anchors old = catalog->anchors;
	struct task_status status;

	if (catalog->has_anchors)
		return;
	if (!catalog->inner_pid)
		catalog->inner_pid =
			procfs_status(process->pid, &status) ? status.inner_pid : process->pid;
	catalog->has_anchors = true;
	catalog->gdb.kind = JIT_LIST_GDB;
	catalog->libgcc.kind = JIT_LIST_LIBGCC;
	catalog->anchors = (struct jit_anchors){};
	jit_anchors_find(&catalog->anchors, process, catalog->inner_pid);
	if (catalog->anchors.dump != old.dump) {
		jit_index_deinit(&catalog->dump.index);
		catalog->dump = (struct jit_dump){};
	}
	jit_anchors_deinit(&old);
}

static const struct jit_object *find_dumped(struct catalog *catalog, struct memory memory,
					    u64 address)
{
	const struct mapped_file *file = catalog->anchors.dump;

	return file ? jit_dump_find(&catalog->dump, memory, binary_fd(file->binary), address) :
		      NULL;
}

/* Numba puts a counter and its compiler's flags in ABI tags, which are longer than most names. */
static char *without_abi_tags(char *name)
{
	char *tag = name, *end;

	while (tag && (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']')))
		memmove(tag, end + 1, strlen(end + 1) + 1);
	return name;
}

static const char *demangled(struct catalog *catalog, const char *symbol)
{
	struct u64map_slot *slot;

	if (catalog->demangled_bytes > MAX_DEMANGLED_BYTES)
		forget_names(catalog);
	slot = u64map_insert(&catalog->demangled,
			     hash_bytes(symbol, strnlen(symbol, MAX_MANGLED_SIZE)));
	if (!slot->pointer) {
		slot->pointer = without_abi_tags(demangle(&catalog->demangler, symbol)) ?:
					xstrndup(symbol, MAX_MANGLED_SIZE);
		catalog->demangled_bytes += strlen(slot->pointer) + 2 * sizeof(*slot);
	}
	return slot->pointer;
}

const char *jit_catalog_name(struct process *process, u64 address, u64 time)
{
	struct catalog *catalog = attachment_find(&process->attachments, &catalog_type);
	struct memory memory = memory_of(process->pid, time);
	const struct jit_object *object;
	const char *name;

	if (!catalog)
		return NULL;
	find_anchors(catalog, process);
	object = find_dumped(catalog, memory, address) ?:
			 jit_list_find(&catalog->gdb, memory, &catalog->anchors.gdb, address);
	name = object ? jit_object_name(object, address) : NULL;
	return name ? demangled(catalog, name) : NULL;
}

static bool take_rule(const struct jit_object *object, u64 address, struct unwind_rule *rule)
{
	const struct unwind_rule *found = object ? jit_object_rule(object, address) : NULL;

	if (found)
		*rule = *found;
	return found;
}

bool jit_catalog_rule(struct process *process, u64 address, u64 time, struct unwind_rule *rule)
{
	struct catalog *catalog = attachment_get(&process->attachments, &catalog_type);
	const struct jit_anchors *anchors = &catalog->anchors;
	struct memory memory = memory_of(process->pid, time);

	find_anchors(catalog, process);
	return take_rule(find_dumped(catalog, memory, address), address, rule) ||
	       take_rule(jit_list_find(&catalog->gdb, memory, &anchors->gdb, address), address,
			 rule) ||
	       take_rule(jit_list_find(&catalog->libgcc, memory, &anchors->libgcc, address),
			 address, rule);
}
