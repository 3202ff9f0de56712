// SPDX-License-Identifier: BSD-2-Clause

// Usage: work chain|busy MS. A comment that starts with "line:" marks a line for the tests.
package main

import (
	"os"
	"sort"
	"strconv"
	"sync"
	"syscall"
	"time"
)

var budget time.Duration

func working() bool {
	var usage syscall.Rusage

	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano()+usage.Stime.Nano()) < budget
}

//go:noinline
func spin(x uint64) uint64 {
	for i := 0; i < 1000000; i++ {
		x = x*x + 1
	}
	return x
}

func inlined(x uint64) uint64 {
	return spin(x) + 1 // line:inlined
}

//go:noinline
func outer(x uint64) uint64 {
	return inlined(x) + 1 // line:outer
}

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

// Keeps the collector, the scheduler and the vDSO busy.
func churn(results chan<- *tree, group *sync.WaitGroup) {
	defer group.Done()
	for working() {
		times := make([]int, 2000)
		for i := range times {
			times[i] = time.Now().Nanosecond() % 1009
		}
		sort.Ints(times)
		results <- grow(13)
	}
}

func busy() {
	var group sync.WaitGroup
	var kept [16]*tree
	results := make(chan *tree)

	for i := 0; i < 4; i++ {
		group.Add(1)
		go churn(results, &group)
	}
	go func() {
		group.Wait()
		close(results)
	}()
	for result := range results {
		copy(kept[1:], kept[:])
		kept[0] = result
	}
}

func main() {
	ms, _ := strconv.Atoi(os.Args[2])
	budget = time.Duration(ms) * time.Millisecond
	if os.Args[1] == "busy" {
		busy()
	}
	for working() {
		outer(3) // line:main
	}
}
