// SPDX-License-Identifier: BSD-2-Clause
/* The runtime for V8, the JavaScript engine of Node. */
#include <stdio.h>

#include "base/text.h"
#include "frame.h"
#include "runtime/splice_rules.h"
#include "runtime/v8/layout.h"
#include "runtime/v8/names.h"
#include "symbolize/elf/symbols.h"

static bool detect(struct elf_file *file, struct runtime *runtime)
{
	struct symbol_query symbols[] = { { .name = "_ZN2v88internal7Version6major_E" },
					  { .name = "_ZN2v88internal7Version6minor_E" },
					  { .name = "_ZN2v88internal7Version6build_E" } };
	int major, minor;

	elf_find_symbols(file, false, symbols, ARRAY_SIZE(symbols));
	if (!symbols[0].address)
		return false;
	major = v8_read_int(file, symbols[0].address);
	minor = v8_read_int(file, symbols[1].address);
	snprintf(runtime->version, sizeof(runtime->version), "%u.%u.%u", (u16)major, (u16)minor,
		 (u16)v8_read_int(file, symbols[2].address));
	runtime->problem = HAS_JIT_RULES ? v8_fill_layout(runtime, file, major, minor) :
					   "JavaScript frames cannot be read on " ARCH_NAME;
	return true;
}

/* Where a thread collects by itself, and the jobs with which other threads help. */
static void add_if_collector(const char *name, struct range range, void *parts)
{
	static const char *const patterns[] = {
		"4Heap14CollectGarbageE*",
		"4Heap24PerformGarbageCollectionE*",
		"4Heap23StartIncrementalMarkingE*",
		"18IncrementalMarking4StepE*",
		"21IncrementalMarkingJob4Task11RunInternalEv",
		"17ConcurrentMarking*JobTask*3RunE*",
		"18ScavengerCollector7JobTask3RunE*",
		"7Sweeper*SweeperJob3RunE*",
		"18ArrayBufferSweeper*Job3RunE*",
		"*PageEvacuationJob3RunE*",
		"*PointersUpdatingJob3RunE*",
		"*ParallelClearingJob3RunE*",
	};

	if (has_prefix(name, "_ZN2v88internal") &&
	    (strstr(name, "Job") || strstr(name, "Garbage") ||
	     strstr(name, "IncrementalMarking")) &&
	    symbol_matches(name + strlen("_ZN2v88internal"), patterns, ARRAY_SIZE(patterns)))
		vec_push((range_list *)parts, range);
}

static void find_collector(struct binary *binary, const struct symbol_table *symbols,
			   u64 eval_function, range_list *parts)
{
	symbol_table_for_each(symbols, add_if_collector, parts);
}

static bool is_plumbing(const char *name)
{
	static const char *const patterns[] = {
		/* The interpreter, and the ways into and out of a function. */
		"Builtins_*Handler",
		"Builtins_Interpreter*",
		"Builtins_Baseline*",
		"Builtins_Maglev*",
		"Builtins_*CEntry*",
		"Builtins_JS*Entry*",
		"Builtins_Call*",
		"Builtins_Construct*",
		"Builtins_*ConstructStub*",
		"Builtins_Adaptor*",
		"Builtins_Deoptimization*",
		"Builtins_ResumeGeneratorTrampoline",
		/* Calls between C++ and JavaScript. */
		"v8::Function::Call",
		"v8::Function::NewInstance*",
		"v8::Object::CallAsFunction",
		"v8::internal::Execution::*",
		"v8::internal::*::Invoke*",
		"v8::internal::*HandleApiCall*",
		"v8::internal::FunctionCallbackArguments::Call*",
		"v8impl::*CallbackWrapper*",
	};

	return symbol_matches(name, patterns, ARRAY_SIZE(patterns));
}

const struct runtime_type v8_runtime = {
	.name = "v8",
	.title = "Node",
	.kind = RUNTIME_v8,
	.file_prefix = "node",
	.has_empty_groups = true,
	.bridge_name = "JSEntry",
	.detect = detect,
	.splice = splice_bridges,
	.find_collector = find_collector,
	.fetch_code = v8_fetch_code,
	.line_at = v8_line_at,
	.is_plumbing = is_plumbing,
};
