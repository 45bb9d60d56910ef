package croupier

import "time"

// Only a remote bot runs on Windows, and it is charged wall time.
func cpuTime() time.Duration {
	return time.Since(launched)
}
