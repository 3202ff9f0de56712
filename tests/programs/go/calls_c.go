// SPDX-License-Identifier: BSD-2-Clause

// Usage: calls_c MS
package main

/*
#cgo CFLAGS: -O2 -fomit-frame-pointer
#include <time.h>

__attribute__((noinline)) void c_spin(void)
{
	for (volatile int i = 0; i < 1000000; i++)
		;
}

__attribute__((noinline)) void c_work(long ms)
{
	while (clock() < ms * (CLOCKS_PER_SEC / 1000))
		c_spin();
}
*/
import "C"

import (
	"os"
	"strconv"
)

//go:noinline
func outer(ms int) {
	C.c_work(C.long(ms))
}

func main() {
	ms, _ := strconv.Atoi(os.Args[1])
	outer(ms)
}
