// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/unwind/cfi.h"

#include <dwarf.h>

#include "base/sort.h"
#include "base/u64map.h"
#include "frame.h"
#include "symbolize/go/unwind.h"
#include "symbolize/unwind/cfi_program.h"
#include "symbolize/unwind/gaps.h"

#define NO_CIE (~0U)

/* Values of fde.cie for code that the toolchain generates without an FDE. */
#define PLT_CODE (~1U)
#define INIT_FINI_CODE (~2U)
#define GO_CODE (~3U)

/* A signal trampoline's FDE starts a few bytes early, to cover the byte before a return address. */
#define MAX_SIGRETURN_LEAD 16

/*
 * The limit on calls of eh_return_find(). libgcc has four functions that need the search. Without a
 * limit, a crafted file could make the work quadratic.
 */
#define MAX_EH_SEARCHES 256

struct section {
	const char *name;
	struct cursor data;
	u64 address;
	bool is_eh;
	struct u64map cies; /* from a CIE's position to its index plus one */
};

/* A CIE or an FDE. */
struct entry {
	size_t position;
	bool is_cie;
	u64 cie_position;
	struct cursor body;
};

/* Addresses are relative to the start of the code, to keep this struct small. */
struct fde {
	u32 start;	    /* comes first, for sort_by_key() */
	u32 from, to;	    /* the part that goes into the table */
	u32 cie;	    /* an index, PLT_CODE, INIT_FINI_CODE or GO_CODE */
	u32 code, code_end; /* its instructions; for Go, @code is the function's index */
	bool is_eh;
};

struct fde_list {
	struct fde *items;
	size_t count, capacity;
};

struct compiler {
	struct range code;
	struct elf_file *file; /* or NULL */
	const struct go_module *go;
	struct section eh_frame, debug_frame;
	VEC(struct cie) cies;
	struct fde_list fdes; /* sorted, and without overlaps */
	u32 nr_searched;      /* calls of eh_return_find() */
	struct range span;    /* of all FDEs, also those outside @code */
	struct damage *damage;
};

static bool check(struct compiler *c, const struct section *section, const struct cursor *cursor)
{
	if (cursor->error)
		damage_note(c->damage, "%s+%#zx: %s", section->name, cursor->position,
			    cursor->error);
	return !cursor->error;
}

static bool next_entry(const struct section *section, struct cursor *data, struct entry *entry)
{
	size_t id_size = 4, id_position;
	u64 length = 0, id;

	/* A length of 0 is a terminator, but a link can leave one in the middle. */
	while (!length) {
		if (!cursor_left(data))
			return false;
		entry->position = data->position;
		length = cursor_u32(data);
	}
	if (length == 0xffffffff) {
		length = cursor_u64(data);
		id_size = section->is_eh ? 4 : 8;
	}
	entry->body = cursor_sub(data, length);
	id_position = entry->body.position;
	id = cursor_unsigned(&entry->body, id_size);
	entry->is_cie = id == (section->is_eh ? 0 : ~0ULL >> (64 - 8 * id_size));
	entry->cie_position = section->is_eh ? id_position - id : id;
	return !data->error;
}

static void read_augmentation(struct cie *cie, const char *letters, struct cursor *body)
{
	struct cursor data = {};

	if (*letters == 'z') {
		cie->has_augmentation_data = true;
		data = cursor_sub(body, cursor_uleb128(body));
		letters++;
	}
	for (; *letters && !data.error; letters++) {
		switch (*letters) {
		case 'R':
			cie->pointer_encoding = cursor_u8(&data);
			break;
		case 'S':
			cie->is_signal_frame = true;
			break;
		case 'L': /* how the pointer to an exception table is encoded */
			cursor_u8(&data);
			break;
		case 'P': /* the personality routine, of which only the size matters */
			cfi_read_pointer(&data, cursor_u8(&data) & CFI_POINTER_FORMAT, 0);
			break;
		case 'B': /* arm64: return addresses are signed with the B key */
		case 'G': /* arm64: the stack is tagged */
			break;
		default:
			cursor_fail(&data, "unknown augmentation");
		}
	}
	if (data.error)
		cursor_fail(body, data.error);
}

static void read_cie(struct compiler *c, struct section *section, struct entry *entry)
{
	struct cie cie = { .section_address = section->address };
	struct cursor *body = &entry->body;
	u8 version = cursor_u8(body);
	const char *augmentation = cursor_string(body);

	if (version != 1 && version != 3 && version != 4)
		cursor_fail(body, "unknown CIE version");
	if (version == 4 && (cursor_u8(body) != sizeof(u64) || cursor_u8(body)))
		cursor_fail(body, "unsupported address or segment size");
	if (c->cies.count == CFI_MAX_CIES)
		cursor_fail(body, "too many CIEs");
	cie.code_align = cursor_uleb128(body);
	cie.data_align = cursor_sleb128(body);
	cie.ra_column = version == 1 ? cursor_u8(body) : cursor_uleb128(body);
	read_augmentation(&cie, augmentation, body);
	cfi_run_cie(&cie, body);
	if (!check(c, section, body))
		return;
	vec_push(&c->cies, cie);
	u64map_insert(&section->cies, entry->position)->value = c->cies.count;
}

/* A linker leaves the FDE of a function that it discards, with a start of 0 or -1. */
static bool place(const struct compiler *c, struct fde *fde, u64 start, u64 size)
{
	if (!start || !size || !range_holds(c->code, start, size))
		return false;
	fde->from = fde->start = start - c->code.start;
	fde->to = fde->start + size;
	return true;
}

static void read_fde(struct compiler *c, const struct section *section, struct entry *entry,
		     struct fde_list *list)
{
	struct fde fde = { .is_eh = section->is_eh };
	struct cursor *body = &entry->body;
	const struct cie *cie;
	u64 start, size;

	fde.cie = u64map_get(&section->cies, entry->cie_position) - 1;
	if (fde.cie == NO_CIE)
		cursor_fail(body, "an FDE has no CIE");
	if (list->count == CFI_MAX_FDES)
		cursor_fail(body, "too many FDEs");
	if (!check(c, section, body) || fde.cie >= c->cies.count)
		return;
	cie = &c->cies.items[fde.cie];
	start = cfi_read_pointer(body, cie->pointer_encoding, section->address);
	size = cfi_read_pointer(body, cie->pointer_encoding & CFI_POINTER_FORMAT, 0);
	if (cie->has_augmentation_data)
		cursor_bytes(body, cursor_uleb128(body));
	fde.code = body->position;
	fde.code_end = body->end;
	if (!check(c, section, body))
		return;
	if (start && size)
		range_widen(&c->span, start, size);
	if (place(c, &fde, start, size))
		vec_push(list, fde);
}

/*
 * Of FDEs with the same start, the last in this order wins: the longest, and among equally long
 * FDEs the first in the section.
 */
static int by_start(const void *left, const void *right, void *context)
{
	const struct fde *a = left, *b = right;

	return compare(a->start, b->start) ?: compare(a->to, b->to) ?: compare(b->code, a->code);
}

static void sort_and_separate(struct fde_list *list)
{
	size_t kept = 0;

	sort_by_key(list->items, list->count, sizeof(*list->items), by_start, NULL);
	vec_for_each(fde, list) {
		if (fde != vec_last(list))
			fde->to = min(fde->to, fde[1].from);
		if (fde->from < fde->to)
			list->items[kept++] = *fde;
	}
	list->count = kept;
}

/*
 * Merges @list into the compiler's FDEs, and takes ownership of it. Each FDE of @list gets the
 * first stretch of its range that no earlier source covers.
 */
static void fill_gaps(struct compiler *c, struct fde_list *list)
{
	struct fde_list old = c->fdes;
	size_t next = 0;
	u32 covered = 0;

	sort_and_separate(list);
	if (!list->count || !old.count) {
		c->fdes = old.count ? old : *list;
		free(old.count ? list->items : old.items);
		return;
	}
	c->fdes = (struct fde_list){};
	vec_reserve(&c->fdes, old.count + list->count);
	vec_for_each(fde, list) {
		fde->from = max(fde->from, covered);
		for (; next < old.count && old.items[next].from <= fde->from; next++) {
			vec_push(&c->fdes, old.items[next]);
			covered = old.items[next].to;
			fde->from = max(fde->from, covered);
		}
		if (next < old.count)
			fde->to = min(fde->to, old.items[next].from);
		if (fde->from < fde->to)
			vec_push(&c->fdes, *fde);
	}
	vec_append(&c->fdes, old.items + next, old.count - next);
	free(old.items);
	free(list->items);
}

/* CIEs are found by walking the section, never through an FDE's pointer, so no two can overlap. */
static void index_section(struct compiler *c, struct section *section)
{
	struct cursor data = section->data;
	struct fde_list list = {};
	size_t nr_fdes = 0;
	struct entry entry;

	while (next_entry(section, &data, &entry))
		if (entry.is_cie)
			read_cie(c, section, &entry);
		else
			nr_fdes++;
	vec_reserve(&list, min(nr_fdes, (size_t)CFI_MAX_FDES));
	data = section->data;
	while (next_entry(section, &data, &entry))
		if (!entry.is_cie)
			read_fde(c, section, &entry, &list);
	check(c, section, &data);
	u64map_deinit(&section->cies);
	fill_gaps(c, &list);
}

static void index_ranges(struct compiler *c, const struct range *ranges, size_t count, u32 kind)
{
	struct fde fde = { .cie = kind };
	struct fde_list list = {};

	for (size_t i = 0; i < count; i++)
		if (place(c, &fde, ranges[i].start, ranges[i].end - ranges[i].start))
			vec_push(&list, fde);
	fill_gaps(c, &list);
}

/* Go functions may share a pc-value table, so the size of the file does not bound the work. */
static void index_go(struct compiler *c)
{
	struct fde fde = { .cie = GO_CODE };
	struct go_function function;
	struct fde_list list = {};
	u64 work = 0;

	for (; fde.code < c->go->nr_functions; fde.code++) {
		struct range range;

		if (!go_function_read(c->go, fde.code, &function))
			continue;
		range = go_unwind_range(c->go, &function, &work);
		if (work > UNWIND_MAX_ROWS || list.count == CFI_MAX_FDES) {
			damage_note(c->damage, "its Go tables have too many functions or rows");
			break;
		}
		if (place(c, &fde, range.start, range.end - range.start))
			vec_push(&list, fde);
	}
	fill_gaps(c, &list);
}

/*
 * The signal-frame augmentation is also put on code that only switches stacks, as OCaml's does, so
 * that debuggers accept the jump. Only code that calls sigreturn has the kernel's signal frame.
 * Sets *@trampoline to the start of that code. Code that cannot be read is assumed to be a
 * trampoline.
 */
static bool may_return_from_signal(const struct compiler *c, struct range function, u64 *trampoline)
{
	u8 code[MAX_SIGRETURN_LEAD + sizeof(u64)] = {};

	*trampoline = function.start;
	if (!c->file || !elf_copy_address(c->file, code, function.start, sizeof(code)))
		return true;
	for (size_t i = 0; i <= MAX_SIGRETURN_LEAD; i += ARCH_INSN_ALIGNMENT) {
		struct cursor word = cursor_over(code + i, sizeof(u64));

		if (arch_hint(cursor_u64(&word)) == HINT_SIGRETURN) {
			*trampoline += i;
			return true;
		}
	}
	return false;
}

/*
 * The FDE starts before the trampoline, since unwinders look up the byte before a return address.
 * The trampoline becomes a function of its own, so that it starts where its symbol does.
 */
static void add_signal_frame(struct unwind_builder *builder, struct range function, u64 trampoline)
{
	const struct unwind_rule rule = { .kind = UNWIND_SIGNAL };

	if (trampoline > function.start && trampoline < function.end) {
		struct range lead = { function.start, trampoline };

		unwind_builder_begin(builder, lead);
		unwind_builder_add(builder, lead, &rule);
		function.start = trampoline;
	}
	unwind_builder_begin(builder, function);
	unwind_builder_add(builder, function, &rule);
}

static bool is_signal_frame(const struct compiler *c, const struct fde *fde)
{
	return fde->cie < c->cies.count && c->cies.items[fde->cie].is_signal_frame;
}

static bool run_fde(struct compiler *c, const struct fde *fde, const struct eh_return_code *unsafe,
		    struct unwind_builder *builder)
{
	const struct section *section = fde->is_eh ? &c->eh_frame : &c->debug_frame;
	struct cursor code = cursor_over(section->data.data, fde->code_end);
	bool saves_exception;

	cursor_seek(&code, fde->code);
	saves_exception = cfi_run_fde(&c->cies.items[fde->cie], &code, c->code.start + fde->start,
				      unsafe, builder);
	if (check(c, section, &code))
		return saves_exception;
	unwind_builder_abandon(builder);
	return false;
}

static void compile_fde(struct compiler *c, const struct fde *fde, struct unwind_builder *builder)
{
	struct range function = { c->code.start + fde->from, c->code.start + fde->to };
	struct eh_return_code unsafe = {};
	u64 trampoline;

	if (is_signal_frame(c, fde) && may_return_from_signal(c, function, &trampoline)) {
		add_signal_frame(builder, function, trampoline);
		return;
	}
	unwind_builder_begin(builder, function);
	if (fde->cie == GO_CODE) {
		struct go_function go_function;

		if (go_function_read(c->go, fde->code, &go_function))
			go_unwind_function(c->go, &go_function, builder);
		return;
	}
	if (fde->cie == PLT_CODE) {
		unwind_builder_add(builder, function, &ARCH_RULE_NO_FRAME);
		return;
	}
	if (fde->cie == INIT_FINI_CODE) {
		/*
		 * Samples in .init and .fini are page faults on the first instruction, where a
		 * guess by the frame pointer would skip the caller.
		 */
		unwind_builder_add(builder, (struct range){ function.start, function.start + 1 },
				   &ARCH_RULE_NO_FRAME);
		unwind_builder_add(builder, (struct range){ function.start + 1, function.end },
				   &(struct unwind_rule){ .kind = UNWIND_UNSUPPORTED });
		return;
	}
	if (run_fde(c, fde, &unsafe, builder) && c->file && c->nr_searched++ < MAX_EH_SEARCHES &&
	    eh_return_find(c->file, function, &unsafe)) {
		unwind_builder_abandon(builder);
		run_fde(c, fde, &unsafe, builder);
	}
}

static bool is_entry(void *context, u64 address)
{
	const struct compiler *c = context;
	const struct fde *fdes = c->fdes.items;
	u64 offset = address - c->code.start;
	size_t index = partition_point(c->fdes.count, i, fdes[i].to <= offset);

	return index < c->fdes.count && offset >= fdes[index].from &&
	       (offset == fdes[index].start || fdes[index].cie == PLT_CODE);
}

static void compile_all(struct compiler *c, const struct cfi_input *input,
			struct unwind_builder *builder)
{
	struct unwind_gaps gaps = {
		.file = input->file, .text = input->text, .is_entry = is_entry, .context = c
	};
	u64 covered = c->code.start;

	vec_for_each(fde, &c->fdes) {
		if (!range_holds(input->skipped, covered, 1))
			unwind_gaps_add(&gaps,
					(struct range){ covered, c->code.start + fde->from });
		covered = c->code.start + fde->to;
	}
	unwind_gaps_add(&gaps, (struct range){ covered, c->code.end });
	vec_for_each(fde, &c->fdes) {
		unwind_gaps_compile(&gaps, c->code.start + fde->from, builder);
		compile_fde(c, fde, builder);
	}
	unwind_gaps_compile(&gaps, c->code.end, builder);
	unwind_gaps_deinit(&gaps);
}

bool cfi_compile(const struct cfi_input *input, struct unwind_table *table, struct damage *damage)
{
	struct compiler c = {
		.code = input->code,
		.file = input->file,
		.go = input->go,
		.eh_frame = { ".eh_frame", input->eh_frame, input->eh_frame_address,
			      .is_eh = true },
		.debug_frame = { ".debug_frame", input->debug_frame, .is_eh = false },
		.damage = damage,
	};
	struct unwind_builder builder;

	if (c.go)
		index_go(&c);
	index_section(&c, &c.eh_frame);
	index_section(&c, &c.debug_frame);
	index_ranges(&c, input->plts, ARRAY_SIZE(input->plts), PLT_CODE);
	index_ranges(&c, input->init_fini, ARRAY_SIZE(input->init_fini), INIT_FINI_CODE);

	unwind_builder_init(&builder);
	compile_all(&c, input, &builder);
	if (builder.overflowed)
		damage_note(damage, "its unwind table needs more than %u rules or %u rows",
			    UNWIND_MAX_RULES, UNWIND_MAX_ROWS);
	vec_deinit(&c.fdes);
	vec_deinit(&c.cies);
	return unwind_builder_finish(&builder, table);
}

struct range cfi_span(struct cursor eh_frame, u64 address)
{
	struct compiler c = {
		.eh_frame = { ".eh_frame", eh_frame, address, .is_eh = true },
		.span = { ~0ULL, 0 },
		.damage = &(struct damage){},
	};

	index_section(&c, &c.eh_frame);
	vec_deinit(&c.fdes);
	vec_deinit(&c.cies);
	return c.span;
}
