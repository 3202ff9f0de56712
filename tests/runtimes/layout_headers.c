// SPDX-License-Identifier: BSD-2-Clause
/* Prints an initializer of struct cpython_layout as one Python's own headers give them. */
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>

#define SINCE(minor) (PY_MINOR_VERSION >= (minor))

#if SINCE(14)
#include <internal/pycore_interpframe_structs.h>
#elif SINCE(11)
#include <internal/pycore_frame.h>
#endif

#if SINCE(11)
#include <internal/pycore_dict.h>
#include <internal/pycore_object.h>
#endif

#include "bpf/runtime/cpython/abi.h"

#define VALUE(name, value) printf("." #name " = %zu,\n", (size_t)(value))
#define OFFSET(name, type, field) VALUE(name, offsetof(type, field))

static void print_threads(void)
{
	OFFSET(runtime_interpreters, _PyRuntimeState, interpreters.head);
	OFFSET(interpreter_next, PyInterpreterState, next);
	OFFSET(thread_next, PyThreadState, next);
	OFFSET(thread_interpreter, PyThreadState, interp);
	OFFSET(thread_id, PyThreadState, thread_id);
#if SINCE(13)
	OFFSET(interpreter_threads, PyInterpreterState, threads.head);
	OFFSET(thread_frame, PyThreadState, current_frame);
#elif SINCE(11)
	OFFSET(interpreter_threads, PyInterpreterState, threads.head);
	OFFSET(thread_cframe, PyThreadState, cframe);
	OFFSET(cframe_frame, _PyCFrame, current_frame);
	OFFSET(cframe_previous, _PyCFrame, previous);
#else
	OFFSET(interpreter_threads, PyInterpreterState, tstate_head);
	OFFSET(thread_frame, PyThreadState, frame);
#if SINCE(10)
	OFFSET(thread_cframe, PyThreadState, cframe);
	OFFSET(cframe_previous, CFrame, previous);
#endif
#endif
}

static void print_frames(void)
{
#if SINCE(13)
	VALUE(frames, CPYTHON_SHIM_FRAMES);
	OFFSET(frame_previous, _PyInterpreterFrame, previous);
	OFFSET(frame_code, _PyInterpreterFrame, f_executable);
	OFFSET(frame_position, _PyInterpreterFrame, instr_ptr);
#elif SINCE(11)
	VALUE(frames, SINCE(12) ? CPYTHON_SHIM_FRAMES : CPYTHON_FLAGGED_FRAMES);
	OFFSET(frame_previous, _PyInterpreterFrame, previous);
	OFFSET(frame_code, _PyInterpreterFrame, f_code);
	OFFSET(frame_position, _PyInterpreterFrame, prev_instr);
#else
	VALUE(frames, SINCE(10) ? CPYTHON_CFRAMES : CPYTHON_HEAP_FRAMES);
	OFFSET(frame_previous, PyFrameObject, f_back);
	OFFSET(frame_code, PyFrameObject, f_code);
	OFFSET(frame_position, PyFrameObject, f_lasti);
#endif

#if SINCE(14)
	OFFSET(frame_entry, _PyInterpreterFrame, owner);
	VALUE(shim_owner, FRAME_OWNED_BY_INTERPRETER);
#elif SINCE(12)
	OFFSET(frame_entry, _PyInterpreterFrame, owner);
	VALUE(shim_owner, FRAME_OWNED_BY_CSTACK);
#elif SINCE(11)
	OFFSET(frame_entry, _PyInterpreterFrame, is_entry);
#elif SINCE(10)
	OFFSET(frame_entry, PyFrameObject, f_stackdepth);
	VALUE(entry_running, (unsigned char)-1);
#else
	OFFSET(frame_entry, PyFrameObject, f_executing);
	VALUE(entry_running, 1);
#endif
}

static void print_code(void)
{
	OFFSET(object_type, PyObject, ob_type);
	OFFSET(code_file, PyCodeObject, co_filename);
	OFFSET(code_flags, PyCodeObject, co_flags);
	OFFSET(code_first_line, PyCodeObject, co_firstlineno);
#if SINCE(11)
	OFFSET(code_name, PyCodeObject, co_qualname);
	OFFSET(code_instructions, PyCodeObject, co_code_adaptive);
#else
	OFFSET(code_name, PyCodeObject, co_name);
#endif
#if SINCE(10)
	OFFSET(code_lines, PyCodeObject, co_linetable);
#else
	OFFSET(code_lines, PyCodeObject, co_lnotab);
#endif
#if SINCE(14) && defined(Py_GIL_DISABLED)
	OFFSET(code_copies, PyCodeObject, co_tlbc);
	OFFSET(frame_copy, _PyInterpreterFrame, tlbc_index);
#endif
}

static void print_strings(void)
{
	PyASCIIObject probe = { .state = { .kind = 7, .compact = 1, .ascii = 1 } };
	unsigned int state;

	_Static_assert(offsetof(PyASCIIObject, hash) == offsetof(PyASCIIObject, length) + 8,
		       "the hash follows the length");
	memcpy(&state, &probe.state, sizeof(state));
	if (state >> __builtin_ctz(state) == 31)
		VALUE(string_kind_shift, __builtin_ctz(state));
	OFFSET(string_length, PyASCIIObject, length);
	OFFSET(string_state, PyASCIIObject, state);
	VALUE(string_ascii_data, sizeof(PyASCIIObject));
	VALUE(string_other_data, sizeof(PyCompactUnicodeObject));
	OFFSET(bytes_size, PyVarObject, ob_size);
	OFFSET(bytes_data, PyBytesObject, ob_sval);
}

static void print_attributes(void)
{
	_Static_assert(offsetof(PyDictObject, ma_values) == offsetof(PyDictObject, ma_keys) + 8,
		       "the values follow the keys");
	OFFSET(dict_keys, PyDictObject, ma_keys);
	OFFSET(type_size, PyTypeObject, tp_basicsize);
	OFFSET(type_flags, PyTypeObject, tp_flags);
	OFFSET(type_dict, PyTypeObject, tp_dictoffset);
	OFFSET(type_keys, PyHeapTypeObject, ht_cached_keys);
#if SINCE(12)
	OFFSET(int_digits, PyLongObject, long_value.ob_digit);
#else
	OFFSET(int_digits, PyLongObject, ob_digit);
#endif
#if SINCE(11)
	_Static_assert(offsetof(PyDictKeysObject, dk_log2_index_bytes) == 9 &&
			       offsetof(PyDictKeysObject, dk_kind) == 10 &&
			       offsetof(PyDictKeysObject, dk_nentries) == 24 &&
			       offsetof(PyDictKeysObject, dk_indices) == 32 &&
			       offsetof(PyDictValues, values) == (SINCE(13) ? 8 : 0),
		       "the keys and the values are as the walker declares them");
	OFFSET(frame_locals, _PyInterpreterFrame, localsplus);
#else
	OFFSET(frame_locals, PyFrameObject, f_localsplus);
#endif

#if SINCE(13)
	VALUE(values, CPYTHON_VALUES_INLINE);
	VALUE(object_dict, (unsigned char)MANAGED_DICT_OFFSET);
#elif SINCE(11)
	VALUE(values, SINCE(12) ? CPYTHON_VALUES_TAGGED : CPYTHON_VALUES_POINTER);
	VALUE(object_dict, (unsigned char)(-3 * sizeof(PyObject *)));
#endif
}

int main(void)
{
	print_threads();
	print_frames();
	print_code();
	print_strings();
	print_attributes();
	return 0;
}
