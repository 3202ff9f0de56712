// SPDX-License-Identifier: BSD-2-Clause
/* Just enough to pass for an interpreter. The real ones are too large to mutate with any effect. */
#define FUNCTION(name, callee)                    \
	int name(int n);                          \
	__attribute__((noinline)) int name(int n) \
	{                                         \
		return callee(n) + 1;             \
	}

int elsewhere(int n);

#if defined(PYTHON_VERSION)
const unsigned long Py_Version = PYTHON_VERSION;
long PyCode_Type[2] = { 1 };
struct {
	char cookie[8];
	unsigned long version, free_threaded, offsets[160];
} _PyRuntime __attribute__((section(".PyRuntime"))) = { "xdebugpy", PYTHON_VERSION, 0, { 8 } };
const void *const pointers[] = { &_PyRuntime, PyCode_Type };

FUNCTION(gc_collect_main, elsewhere)
FUNCTION(PyGC_Collect, gc_collect_main)
FUNCTION(_PyEval_EvalFrameDefault, PyGC_Collect)
#elif defined(RUBY_MINOR)
const char ruby_version[] = { '3', '.', '0' + RUBY_MINOR, '.', '0', 0 };
const int ruby_api_version[] = { 3, RUBY_MINOR };
__thread void *ruby_current_ec;

static int current(int n)
{
	return !ruby_current_ec;
}

FUNCTION(rb_during_gc, current)
FUNCTION(rb_vm_exec, elsewhere)
FUNCTION(rb_iseq_eval, rb_vm_exec)
#else
char version[] = "\0003.9.16\n[PyPy 7.3.11 with";

FUNCTION(execute_frame, elsewhere)
FUNCTION(pypy_main_startup, execute_frame)
#endif
