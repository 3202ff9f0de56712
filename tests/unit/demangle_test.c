// SPDX-License-Identifier: BSD-2-Clause
/* Real symbols demangle to readable names, and crafted symbols cannot hang the demangler. */
#include <stdio.h>

#include "symbolize/demangle.h"
#include "tests/unit/unit.h"

static const char *const cases[][2] = {
	{ "_ZN4shop4Cart5totalEi", "shop::Cart::total" },
	{ "_ZNSt6vectorIiSaIiEE9push_backERKi",
	  "std::vector<int, std::allocator<int> >::push_back" },
	{ "_Z3maxIiET_S0_S0_", "max<int>" },
	{ "_ZZ3runiENKUlcE0_clEc", "run(int)::{lambda(char)#2}::operator()" },
	{ "_ZN12_GLOBAL__N_14workEv.constprop.0.cold",
	  "(anonymous namespace)::work.constprop.0.cold" },
	{ "_ZL4workv.__uniq.123.llvm.456.cold", "work.cold" },
	{ "_ZN4core3ptr13drop_in_place17h0123456789abcdefE.llvm.77", "core::ptr::drop_in_place" },
	{ "_ZN48_$LT$$u5b$u8$u3b$$u20$4$u5d$$u20$as$u20$a..T$GT$1f17h0123456789abcdefE",
	  "<[u8; 4] as a::T>::f" },
	{ "_RINvCs1234_3app3sumAhj4_EB2_.llvm.9", "app::sum::<[u8; 4]>" },
	{ "_RNCNvCs1234_3app4main0B3_", "app::main::{closure#0}" },
	{ "_RNvC3appu8gdel_5qa", "app::gödel" },
	{ "_D4shop4Cart5totalMxFiZi", "shop.Cart.total" },
	{ "_D3std4conv__T2toTiZQgFAyaZi.part.0", "std.conv.to!(int).to.part.0" },
	{ "_D3app3runFiZ5innerMFDFaZvZv", "app.run(int).inner" },
	{ "_D2rt8lifetime9unqualifyFNaNbNiNkMNgC8TypeInfoZNgQn", "rt.lifetime.unqualify" },
	{ "_Dmain", "D main" },
	{ "_ZN4java4lang6Object8toStringEJPNS0_6StringEv", "java.lang.Object.toString" },
	{ "_ZN16java.lang.String6lengthEJiv", "java.lang.String.length" },
	{ "_ZN5Hello4mainEJvP18java.lang.String[]", "Hello.main" },
	{ "_DYNAMIC", NULL },
	{ "shop__cart__total", NULL },
	{ "main", NULL },
	{ "_Z", NULL },
	{ "_Run", NULL },
};

static void assert_demangles(const char *symbol, const char *expected, u32 overruns)
{
	struct demangler demangler = {};
	char *name __free = demangle(&demangler, symbol);

	assert_string_equal(name ?: "(none)", expected ?: "(none)");
	assert_int_equal(demangler.overruns, overruns);
}

static void known_names(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_demangles(cases[i][0], cases[i][1], 0);
}

static void ada_names(void **state)
{
	static const char *const names[][2] = {
		{ "_ada_main", "main" },
		{ "shop__cart__total__2", "shop.cart.total" },
		{ "shop__cart__Oadd.cold", "shop.cart.\"+\".cold" },
		{ "shop__cart___elabb", "shop.cart'Elab_Body" },
		{ "shop__itemSR", "shop.item'Read" },
		{ "main__workerTKB.4", "main.worker" },
		{ "main__L_1__B_12__inner.186.isra.0", "main.inner.isra.0" },
		{ "shop__itemIP", "shop.itemIP" },
		{ "aSO__bSO__cSO__dSO__eSO", "aSO.bSO.cSO.dSO.eSO" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *name __free = demangle_ada(names[i][0]);

		assert_string_equal(name, names[i][1]);
	}
}

static char *repeat(const char *head, const char *piece, size_t count, const char *tail)
{
	VEC(char) text = {};

	vec_append(&text, head, strlen(head));
	while (count--)
		vec_append(&text, piece, strlen(piece));
	vec_append(&text, tail, strlen(tail) + 1);
	return text.items;
}

static void long_names_are_whole(void **state)
{
	char *symbol __free = repeat("_Z1fI", "9something", 700, "iEvv");
	char *name __free = repeat("f<", "something, ", 700, "int>");

	assert_demangles(symbol, name, 0);
}

static void deep_names_do_not_overflow_the_stack(void **state)
{
	static const char *const shapes[][2] = {
		{ "_Z1fI", "P" },      { "_Z1fI", "1aI" }, { "_Z", "Z" },
		{ "_RINvC1a1f", "R" }, { "_R", "I" },	   { "_D1aFP", "P" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		for (size_t count = 1100; count < 40000; count *= 7) {
			char *symbol __free = repeat(shapes[i][0], shapes[i][1], count, "iEvv");

			assert_demangles(symbol, NULL, 0);
		}
	}
}

/* Each function type takes the previous type twice, so the name doubles at every step. */
static char *doubling(const char *head, const char *tail)
{
	char types[512];
	int length = 0;

	for (const char *id = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *id; id++)
		length += snprintf(types + length, sizeof(types) - length, "FvS%c_S%c_E", *id, *id);
	return xasprintf("%s%s%s", head, types, tail);
}

static void endless_names_end(void **state)
{
	char *loud __free = doubling("_Z1fI1a", "Evv"),
		   *silent __free = doubling("_Z1fIDpFv1a", "EEvv");
	struct demangler demangler = {};

	assert_demangles(loud, NULL, 1);
	assert_demangles(silent, NULL, 1);
	assert_demangles("_RNvC1a1fINvC1a1gFGzzzzzzzzzz_EuE", NULL, 1);
	assert_demangles("_RNvC1au8gdel_5qaINvC1a1gFGzzzzzzzzzz_EuE", NULL, 0);
	for (int i = 0; i < 2 * MAX_DEMANGLER_OVERRUNS; i++)
		assert_null(demangle(&demangler, loud));
	assert_int_equal(demangler.overruns, MAX_DEMANGLER_OVERRUNS);
}

/* Each associative array has the previous type as its key and its value. Q is a back reference. */
static void endless_D_name_ends(void **state)
{
	char *symbol __free = repeat("_D1aFHPiPi", "HQgQi", 100, "Zv");
	char *harmless __free = repeat("_D1aFHPiPi", "HQgQi", 3, "Zv");

	assert_demangles(harmless, "a", 0);
	assert_demangles(symbol, NULL, 1);
}

static void mutated_names(void **state)
{
	unsigned int demangled = 0;

	for (int round = 0; round < 20000; round++) {
		char *symbol __free = xstrdup(cases[random_below(ARRAY_SIZE(cases))][0]);
		const char *donor = cases[random_below(ARRAY_SIZE(cases))][0];
		struct demangler demangler = {};
		char *name __free = NULL;

		for (u64 n = 1 + random_below(3); n; n--)
			symbol[random_below(strlen(symbol))] = donor[random_below(strlen(donor))];
		name = demangle(&demangler, symbol);
		assert_true(!name || name[0]);
		demangled += !!name;
	}
	assert_in_range(demangled, 1000, 19000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(known_names),
		cmocka_unit_test(ada_names),
		cmocka_unit_test(long_names_are_whole),
		cmocka_unit_test(deep_names_do_not_overflow_the_stack),
		cmocka_unit_test(endless_names_end),
		cmocka_unit_test(endless_D_name_ends),
		cmocka_unit_test(mutated_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
