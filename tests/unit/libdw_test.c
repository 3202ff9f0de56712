// SPDX-License-Identifier: BSD-2-Clause
/*
 * Compares our unwind table with libdw's reading of .eh_frame, at the first and the last byte of
 * every row of either. Both are evaluated on made-up registers and memory, so the comparison shares
 * nothing with the compiler's recognition of expressions.
 *
 * Usage: libdw_test [FILE...], for files of the architecture whose frame.h it was built with.
 */
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>

#include "base/hash.h"
#include "base/io.h"
#include "frame.h"
#include "symbolize/elf/file.h"
#include "symbolize/unwind/table.h"
#include "tests/unit/unit.h"

#define MAX_UNSUPPORTED_SHARE 0.001

struct comparison {
	struct elf_file file;
	Dwarf_CFI *cfi;
	const struct unwind_table *table;
	size_t rows, unsupported; /* of libdw's */
};

/* One address, as libdw sees it. */
struct point {
	u64 pc, cfa;
	Dwarf_Frame *frame;
	int ra_column;
};

#define agree(point, condition) expect(condition, "at %#llx: not %s", (point)->pc, #condition)

static u64 slot_value(u8 slot)
{
	return hash_u64(slot + 1);
}

static u64 memory_at(u64 address)
{
	return hash_u64(~address);
}

static u64 register_value(const struct point *p, u64 number)
{
	u8 slot = arch_reg_from_dwarf(number);

	return slot == UNWIND_NO_REG && number == (u64)p->ra_column ? p->pc : slot_value(slot);
}

static u64 binary_operation(const struct point *p, u8 atom, u64 a, u64 b)
{
	switch (atom) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_and:
		return a & b;
	case DW_OP_shl:
		return a << b;
	default:
		agree(p, atom == DW_OP_ge);
		return (s64)a >= (s64)b;
	}
}

static u64 evaluate(const struct point *p, const Dwarf_Op *ops, size_t count)
{
	u64 stack[32] = {}, *top = stack;

	agree(p, count && count < ARRAY_SIZE(stack));
	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		switch (op->atom) {
		case DW_OP_call_frame_cfa:
			*++top = p->cfa;
			break;
		case DW_OP_lit0 ... DW_OP_lit31:
			*++top = op->atom - DW_OP_lit0;
			break;
		case DW_OP_const1u ... DW_OP_consts:
			*++top = op->number;
			break;
		case DW_OP_breg0 ... DW_OP_breg31:
			*++top = register_value(p, op->atom - DW_OP_breg0) + op->number;
			break;
		case DW_OP_bregx:
			*++top = register_value(p, op->number) + op->number2;
			break;
		case DW_OP_plus_uconst:
			*top += op->number;
			break;
		case DW_OP_deref:
			*top = memory_at(*top);
			break;
		default:
			agree(p, top > stack + 1);
			top--;
			*top = binary_operation(p, op->atom, top[0], top[1]);
		}
	}
	return *top;
}

/* How libdw finds the caller's value of a register. */
struct their_place {
	enum {
		UNDEFINED,
		UNCHANGED,
		PLAIN,
		EXPRESSION
	} kind;
	Dwarf_Op buffer[3], *ops;
	size_t count;
};

static void find_their_place(const struct point *p, int number, struct their_place *l)
{
	agree(p, !dwarf_frame_register(p->frame, number, l->buffer, &l->ops, &l->count));
	if (!l->count)
		l->kind = l->ops ? UNDEFINED : UNCHANGED;
	else
		l->kind = l->ops == l->buffer ? PLAIN : EXPRESSION;
}

static u64 their_value(const struct point *p, int number, const struct their_place *l)
{
	if (!l->count)
		return register_value(p, number);
	if (l->ops[0].atom == DW_OP_regx)
		return register_value(p, l->ops[0].number);
	if (l->ops[l->count - 1].atom == DW_OP_stack_value)
		return evaluate(p, l->ops, l->count - 1);
	return memory_at(evaluate(p, l->ops, l->count));
}

static u64 our_value(const struct point *p, struct unwind_save save, u8 home)
{
	switch (save.where) {
	case UNWIND_SAME:
		return slot_value(home);
	case UNWIND_AT_CFA:
		return memory_at(p->cfa + save.offset);
	case UNWIND_AT_FP:
		return memory_at(slot_value(ARCH_REG_FP) + save.offset);
	default:
		agree(p, save.where == UNWIND_IN_REG);
		return slot_value(save.offset);
	}
}

static u64 our_cfa(const struct unwind_rule *rule, u64 pc)
{
	u64 cfa = slot_value(rule->cfa_reg) + rule->cfa_offset;

	if (rule->kind == UNWIND_CFA_PLT)
		return cfa + (pc % 16 >= rule->cfa_addend ? 8 : 0);
	if (rule->kind == UNWIND_CFA || rule->kind == UNWIND_HANDOVER)
		return cfa;
	if (rule->cfa_index != UNWIND_NO_REG)
		cfa += 8 * slot_value(rule->cfa_index);
	if (rule->kind == UNWIND_CFA_CHASED)
		cfa = memory_at(cfa);
	return memory_at(cfa) + rule->cfa_addend;
}

/* libdw reports some registers without a rule, such as rbx, as undefined. We may say SAME. */
static void compare_register(const struct point *p, int number, struct unwind_save save, u8 home)
{
	struct their_place l;

	find_their_place(p, number, &l);
	if (save.where == UNWIND_LOST)
		agree(p, l.kind == UNDEFINED || l.kind == EXPRESSION ||
				 (l.kind == PLAIN && l.ops[0].atom == DW_OP_regx &&
				  arch_reg_from_dwarf(l.ops[0].number) == UNWIND_NO_REG));
	else
		agree(p, our_value(p, save, home) == their_value(p, number, &l));
}

static void compare_rule(struct point *p, const struct unwind_rule *rule)
{
	struct their_place ra, sp;
	Dwarf_Op *ops;
	size_t count;

	find_their_place(p, p->ra_column, &ra);
	if (arch_reg_from_dwarf(p->ra_column) == UNWIND_NO_REG || rule->kind == UNWIND_OUTERMOST)
		agree(p, (rule->kind == UNWIND_OUTERMOST) == (ra.kind == UNDEFINED));
	if (rule->kind == UNWIND_OUTERMOST || rule->kind == UNWIND_UNSUPPORTED)
		return;
	agree(p, !dwarf_frame_cfa(p->frame, &ops, &count));
	p->cfa = evaluate(p, ops, count);
	agree(p, our_cfa(rule, p->pc) == p->cfa);
	find_their_place(p, ARCH_REG_SP, &sp);
	agree(p, !sp.count || their_value(p, ARCH_REG_SP, &sp) == p->cfa);
	agree(p, rule->save[UNWIND_RA].where != UNWIND_LOST);
	if (rule->kind == UNWIND_HANDOVER) /* the saved registers are being overwritten */
		return;
	compare_register(p, p->ra_column, rule->save[UNWIND_RA], ARCH_REG_LR);
	compare_register(p, ARCH_REG_FP, rule->save[UNWIND_FP], ARCH_REG_FP);
	if (ARCH_REG_AUX != UNWIND_NO_REG)
		compare_register(p, ARCH_REG_AUX, rule->save[UNWIND_AUX], ARCH_REG_AUX);
}

/* Returns whether @rule is the rule that we supply for toolchain code without an FDE. */
static bool is_supplied(struct elf_file *file, u64 pc, const struct unwind_rule *rule)
{
	bool no_frame = !memcmp(rule, &ARCH_RULE_NO_FRAME, sizeof(*rule));
	struct elf_section section = {};

	while (elf_next_section(file, &section)) {
		struct cursor names = file->section_names;

		if (pc - section.header.sh_addr >= section.header.sh_size)
			continue;
		if (elf_section_is(file, &section, ".init") ||
		    elf_section_is(file, &section, ".fini"))
			return pc == section.header.sh_addr ? no_frame :
							      rule->kind == UNWIND_UNSUPPORTED;
		cursor_seek(&names, section.header.sh_name);
		if (strstr(cursor_string(&names), "plt"))
			return no_frame;
	}
	return false;
}

/* Returns where libdw's row ends, or 0 if it has none. */
static u64 compare_at(struct comparison *c, u64 pc)
{
	const struct unwind_rule *rule = unwind_table_rule_at(c->table, pc);
	struct point point = { .pc = pc }, *p = &point;
	Dwarf_Addr end;
	bool is_signal;

	if (dwarf_cfi_addrframe(c->cfi, pc, &p->frame)) {
		agree(p, rule->kind == UNWIND_NONE || rule->kind == UNWIND_INFERRED ||
				 is_supplied(&c->file, pc, rule));
		return 0;
	}
	p->ra_column = dwarf_frame_info(p->frame, NULL, &end, &is_signal);
	agree(p, rule->kind != UNWIND_NONE && rule->kind != UNWIND_INFERRED && end > pc);
	agree(p, (rule->kind == UNWIND_SIGNAL) == is_signal);
	if (!is_signal)
		compare_rule(p, rule);
	free(p->frame);
	return end;
}

/* Returns whether @pc is in a function of libgcc that drops some rules by design: eh_return.h. */
static bool hands_over_exception(const struct unwind_table *table, u64 pc)
{
	u64 at, end;

	if (!unwind_table_function_at(table, pc, &at, &end))
		return false;
	while (at < end && unwind_table_rule_at(table, at)->kind != UNWIND_HANDOVER)
		at++;
	return at < end;
}

static void compare_their_rows(struct comparison *c, u64 pc, u64 limit)
{
	while (pc < limit) {
		u64 end = compare_at(c, pc);
		u8 kind = unwind_table_rule_at(c->table, pc)->kind;

		if (end) {
			c->rows++;
			c->unsupported +=
				kind == UNWIND_UNSUPPORTED && !hands_over_exception(c->table, pc);
			compare_at(c, end - 1);
		}
		/* A PLT has a single row, whose result depends on the address. */
		pc = end && kind != UNWIND_CFA_PLT ? end : pc + 1;
	}
}

static void compare_our_rows(struct comparison *c)
{
	const u32 *pages = c->table->words, *rows = pages + c->table->nr_pages + 1;

	for (u64 page = 0; page < c->table->nr_pages; page++) {
		for (u32 i = pages[page]; i < pages[page + 1]; i++) {
			u64 pc = c->table->base + (page << UNWIND_PAGE_SHIFT) +
				 unwind_row_address(rows[i]);

			compare_at(c, pc - 1);
			compare_at(c, pc);
		}
	}
}

/* A name without a slash is a library, for the dynamic linker to find. */
static const char *resolve(const char *name)
{
	struct link_map *map;
	void *library;

	if (strchr(name, '/'))
		return name;
	library = dlopen(name, RTLD_LAZY);
	expect(library && !dlinfo(library, RTLD_DI_LINKMAP, &map), "cannot load %s", name);
	return map->l_name;
}

static void matches_libdw(void **state)
{
	const char *path = resolve(*state);
	struct binary *binary = open_binary(path);
	struct comparison c = { .table = binary_unwind_table(binary) };
	struct elf_section section = {};
	struct damage damage = {};
	int fd = open(path, O_RDONLY);

	assert_non_null(c.table);
	assert_int_equal(nr_warnings, 0);
	assert_true(elf_file_open(&c.file, fd, NULL, lseek(fd, 0, SEEK_END), &damage));
	c.cfi = dwarf_getcfi_elf(c.file.elf);
	assert_non_null(c.cfi);
	while (elf_next_section(&c.file, &section))
		if (section.header.sh_flags & SHF_EXECINSTR)
			compare_their_rows(&c, section.header.sh_addr,
					   section.header.sh_addr + section.header.sh_size);
	compare_our_rows(&c);
	print_message("# %s: %zu rows in libdw, %zu unsupported; %u rows here\n", path, c.rows,
		      c.unsupported, c.table->nr_rows);
	assert_true(c.unsupported < c.rows * MAX_UNSUPPORTED_SHARE);

	dwarf_cfi_end(c.cfi);
	elf_file_close(&c.file);
	close_fd(&fd);
	binary_close(binary);
}

int main(int argc, char **argv)
{
#ifdef FOREIGN_ROOT
	char *usual[] = { FOREIGN_ROOT "/lib/" TRIPLE "/libc.so.6",
			  FOREIGN_ROOT "/usr/lib/" TRIPLE "/libstdc++.so.6" };
#else
	char *usual[] = { "libc.so.6", "libstdc++.so.6", "/usr/bin/gcc", "libcrypto.so.3" };
#endif
	char **files = argc > 1 ? argv + 1 : usual;
	size_t count = argc > 1 ? (size_t)argc - 1 : ARRAY_SIZE(usual);
	struct CMUnitTest *tests __free = xcalloc(count, sizeof(*tests));

	if (files == usual && !strchr(usual[count - 1], '/') &&
	    !dlopen(usual[count - 1], RTLD_LAZY))
		count--;
	for (size_t i = 0; i < count; i++)
		tests[i] =
			(struct CMUnitTest){ files[i], matches_libdw, .initial_state = files[i] };
	return _cmocka_run_group_tests("libdw", tests, count, NULL, NULL);
}
