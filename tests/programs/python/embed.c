// SPDX-License-Identifier: BSD-2-Clause
/* embed CODE: runs Python code under main > run_script, in the libpython that it is linked with. */

/* Declared here, so that no version's headers are needed. */
void Py_Initialize(void);
int PyRun_SimpleStringFlags(const char *code, void *flags);
int Py_FinalizeEx(void);

static __attribute__((noinline)) int run_script(const char *code)
{
	Py_Initialize();
	return PyRun_SimpleStringFlags(code, 0) || Py_FinalizeEx();
}

int main(int argc, char **argv)
{
	return argc != 2 || run_script(argv[1]);
}
