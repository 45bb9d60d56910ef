package croupier

import (
	"encoding/json"
	"sync/atomic"
	"time"
)

var (
	note     string
	watch    stopwatch
	launched = time.Now()
)

// Params reads the bot's parameters into the struct that `into` points to, as [json.Unmarshal]
// does: a field that no parameter names keeps its value. One of the wrong type ends the bot.
func Params(into any) {
	if text := setting("CROUPIER_PARAMS"); text != "" {
		if err := json.Unmarshal([]byte(text), into); err != nil {
			exit("CROUPIER_PARAMS: " + err.Error())
		}
	}
}

// Note keeps 200 characters of text with the move that Act is choosing, in place of an earlier
// note. Call it from Act's own goroutine.
func Note(text string) {
	note = text
}

// Elapsed returns the seconds charged to this move so far, to compare with [Turn.TimeLeft].
func Elapsed() float64 {
	watch.consulted.Store(true)
	return (watch.read() - watch.since).Seconds()
}

// A stopwatch runs as the referee's does: on the process's CPU time, or for a remote bot on wall time.
type stopwatch struct {
	remote bool
	since  time.Duration
	// A reply's moves share its time, so a bot that watches the clock sends each move alone.
	consulted atomic.Bool
}

func (s *stopwatch) restart() {
	s.since = s.read()
}

func (s *stopwatch) read() time.Duration {
	if s.remote {
		return time.Since(launched)
	}
	return cpuTime()
}
