package croupier

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"bot/wire"
)

// These keep a reply under the server's limit on the size of a message.
const (
	maxFailures = 50
	maxMessage  = 2000
)

// games turns a batch of many games' turns into calls of one Act at a time.
type games struct {
	newBot     func(seed uint32) Bot
	rules      Rules
	replyEvery time.Duration
	bots       map[uint32]Bot
}

func newGames(newBot func(uint32) Bot, rules Rules, clock Clock) *games {
	replyEvery := time.Duration(min(0.01, clock.Move/2) * float64(time.Second))
	return &games{newBot, rules, replyEvery, map[uint32]Bot{}}
}

// answer passes on each reply as soon as it is due.
func (g *games) answer(turns []*wire.Turn, send func(*wire.Moves)) {
	reply, since := &wire.Moves{}, time.Now()
	for i, turn := range turns {
		var move Move
		if trace := guard(func() { move = g.act(turn) }); trace != "" {
			reply.Failures = append(reply.Failures, &wire.Failure{Game: turn.Game, Message: trace})
		} else {
			reply.Games = append(reply.Games, turn.Game)
			reply.Faces = append(reply.Faces, int32(move.Face))
			reply.Counts = append(reply.Counts, int32(move.Count))
			reply.Stops = append(reply.Stops, move.Stop)
		}
		due := time.Since(since) >= g.replyEvery
		if due || i == len(turns)-1 || len(reply.Failures) >= maxFailures {
			send(reply)
			reply, since = &wire.Moves{}, time.Now()
		}
	}
}

func (g *games) finish(results []*wire.Result) {
	for _, result := range results {
		if bot, ok := g.bots[result.Game].(Ender); ok {
			guard(func() { bot.End(newResult(result)) })
		}
		delete(g.bots, result.Game)
	}
}

func (g *games) act(turn *wire.Turn) Move {
	bot, ok := g.bots[turn.Game]
	if !ok {
		bot = g.newBot(turn.Seed)
		g.bots[turn.Game] = bot
	}
	return bot.Act(newTurn(g.rules, turn))
}

// guard runs the author's code. If that panics, it prints the trace and returns its beginning.
func guard(call func()) (trace string) {
	defer func() {
		if cause := recover(); cause != nil {
			trace = fmt.Sprintf("panic: %v\n%s", cause, debug.Stack())
			fmt.Fprint(os.Stderr, trace)
			trace = strings.ToValidUTF8(trace[:min(len(trace), maxMessage)], "?")
		}
	}()
	call()
	return ""
}
