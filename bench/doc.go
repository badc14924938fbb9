// Package bench holds gyre's benchmarks, and tests that their workloads give
// the right answers. They run on generated data, and also on the reference
// data sets if $GYRE_BENCH names their folder:
//
//	go test ./bench -run '^$' -bench 'Reason|Load'
//
// The program in peers compares gyre with other engines.
package bench
