package main

import (
	"fmt"
	"testing"

	"graphsync/internal/expect"
)

func TestTheHeapGrowsLessAsMoreOfItIsLive(t *testing.T) {
	for megabytes, percent := range map[int64]int{0: 400, 10: 400, 110: 100, 256: 25, 300: 20, 4000: 20} {
		expect.Same(t, fmt.Sprintf("the growth allowed to %d MB", megabytes), heapGrowthPercent(megabytes<<20), percent)
	}
}
