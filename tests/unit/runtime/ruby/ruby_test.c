// SPDX-License-Identifier: BSD-2-Clause
/* The names of Ruby's functions and files, and what is learnt from Debian's libruby. */
#include <fcntl.h>

#include "base/io.h"
#include "runtime/ruby/eval.h"
#include "runtime/ruby/names.h"
#include "runtime/runtime.h"
#include "tests/unit/unit.h"

static void check_name(const char *label, const char *scope, bool singleton, const char *expected)
{
	char *name __free = ruby_qualify(label, scope, singleton);

	assert_string_equal(name, expected);
}

static void names(void **state)
{
	check_name("total", "Shop::Cart", false, "Shop::Cart#total");
	check_name("open", "Shop", true, "Shop.open");
	check_name("block (2 levels) in total", "Shop", false, "block (2 levels) in Shop#total");
	check_name("rescue in block in <=>", "Shop", false, "rescue in block in Shop#<=>");
	check_name("<<", "Лавка", false, "Лавка#<<");
	check_name("block in <class:Shop>", "Shop", false, "block in <class:Shop>");
	check_name("block in <top (required)>", "Shop", false, "block in <top (required)>");
	check_name("block in singleton class", "Shop", true, "block in singleton class");
	check_name("total", "", false, "total");
	check_name("total", "#<Module:0x00007f>::Cart", false, "total");
	check_name("total", "Fake<cart>", false, "total");
	check_name("", "Shop", false, "");
}

static void short_files(void **state)
{
	static const char *const cases[][2] = {
		{ "/usr/lib/ruby/3.1.0/rdoc/markup.rb", "rdoc/markup.rb" },
		{ "/usr/lib/x86_64-linux-gnu/ruby/3.1.0/rbconfig.rb", "rbconfig.rb" },
		{ "/opt/lib/ruby/3.4.0/x86_64-linux/rbconfig.rb", "rbconfig.rb" },
		{ "/usr/lib/ruby/vendor_ruby/rubygems/version.rb", "rubygems/version.rb" },
		{ "/usr/local/lib/ruby/site_ruby/3.3.0/a/b.rb", "a/b.rb" },
		{ "/var/lib/gems/3.1.0/gems/rack-2.2.8/lib/rack/utils.rb", "rack/utils.rb" },
		{ "/a/vendor/ruby/3.3.0/bundler/gems/rails-9f3a1c/lib/rails.rb", "rails.rb" },
		{ "/a/gems/devise-4.9.0/app/mailers/mailer.rb", "app/mailers/mailer.rb" },
		{ "/srv/7/lib/shop/cart.rb", "shop/cart.rb" },
		{ "/var/lib/shop/7/cart.rb", "cart.rb" },
		{ "<internal:/usr/lib/ruby/3.1.0/a.rb>", "<internal:/usr/lib/ruby/3.1.0/a.rb>" },
		{ "-e", "-e" },
		{ "", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(ruby_short_file(AT_FDCWD, cases[i][0]), cases[i][1]);

	shell("mkdir -p $T/release-7 && touch $T/release-7/Gemfile");
	assert_string_equal(ruby_short_file(AT_FDCWD, scratch_path("release-7/app/models/user.rb")),
			    "app/models/user.rb");
	assert_string_equal(ruby_short_file(AT_FDCWD, scratch_path("release-7/lib/shop/cart.rb")),
			    "shop/cart.rb");
}

static const char *copy_library(void)
{
	shell("cp $(ldd /usr/bin/ruby | awk '/libruby/ { print $3 }') $T/libruby.so");
	return scratch_path("libruby.so");
}

static void stripped_library(void **state)
{
	const char *path = copy_library();
	int fd __close = open(path, O_RDONLY);
	struct runtime *runtime __free = runtime_detect(fd);
	struct binary *binary = open_binary(path);
	u64 function, loop;

	expect(runtime && runtime->type == &ruby_runtime && !runtime->problem, "not readable");
	assert_int_not_equal(runtime->layout.ruby.vm_objspace, 0);
	assert_int_not_equal(runtime->layout.ruby.objspace_count, 0);
	assert_int_not_equal(runtime->layout.ruby.symbol_tables[0], 0);
	function = runtime->eval_function;
	assert_true(ruby_find_eval(binary, &function, &loop));
	assert_int_not_equal(function, loop);
	binary_close(binary);
}

/* Whatever is in the parts that are searched, what BPF is told stays within its bounds. */
static void damaged_library(void **state)
{
	static const char *const sections[] = { ".dynsym", ".rela.dyn", ".data", ".dynstr" };
	const char *path = copy_library();
	int fd __close = open(path, O_RDWR);
	unsigned int found = 0;

	for (size_t round = 0; round < 100; round++) {
		struct range part = section_of(path, sections[round % ARRAY_SIZE(sections)]);
		struct runtime *runtime __free = NULL;
		u64 junk = random_u64();

		assert_int_equal(pwrite(fd, &junk, sizeof(junk),
					part.start + random_below(part.end - part.start - 8)),
				 sizeof(junk));
		runtime = runtime_detect(fd);
		found += runtime != NULL;
		if (runtime)
			assert_in_range(runtime->layout.ruby.tls.size, 0, MAX_TLS_BLOCK_SIZE);
	}
	assert_int_not_equal(found, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names),
		cmocka_unit_test(short_files),
		cmocka_unit_test(stripped_library),
		cmocka_unit_test(damaged_library),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
