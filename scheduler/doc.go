// Package scheduler creates loops and drives them.
//
// A Scheduler holds no state of its own. It reads a loop from the system graph,
// asks the state machine what comes next, commits the answer, and performs the
// one effect that was asked for. Any number of processes can do so at once: a
// lease, which is a file lock, gives each loop one driver.
package scheduler
