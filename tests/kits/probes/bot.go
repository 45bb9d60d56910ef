package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"bot/croupier"
)

var (
	pause time.Duration
	rules croupier.Rules
	bit   = map[bool]int{true: 1}

	params struct {
		Lag    int
		Spend  float64
		Noting bool
		Text   string
	}
)

func lag() {
	for start := time.Now(); time.Since(start) < time.Duration(params.Lag)*time.Millisecond; {
	}
}

type probe struct {
	seed  uint32
	turns int
}

func setup(given croupier.Rules, clock croupier.Clock) {
	milliseconds, _ := strconv.Atoi(os.Getenv("PROBE_PAUSE_MS"))
	pause = time.Duration(milliseconds) * time.Millisecond
	time.Sleep(50 * pause)
	rules = given
	croupier.Params(&params)
	fmt.Fprintln(os.Stderr, "set up", math.Round(1000*clock.Move))
}

func mix[N int | int64](total int64, numbers ...N) int64 {
	for _, number := range numbers {
		total = (31*total + int64(number)) % 1_000_003
	}
	return total
}

func (p *probe) Act(turn *croupier.Turn) croupier.Move {
	time.Sleep(pause)
	for params.Spend > 0 && croupier.Elapsed() < params.Spend*turn.TimeLeft {
	}
	if params.Noting {
		croupier.Note("replaced")
		croupier.Note(fmt.Sprintf("%.0f %.0f %s", 1000*turn.TimeLeft, 1000*croupier.Elapsed(), params.Text))
	}
	if p.turns++; p.turns == 3 && p.seed%4 == 0 && pause == 0 {
		panic("third turn")
	}
	total := mix(mix(0, int(p.seed), len(rules.Name), rules.Seats, rules.Rounds), rules.Deck...)
	total = mix(total, bit[rules.PassLeftovers], bit[rules.NeutralDice], turn.Seat, turn.Round)
	total = mix(total, turn.Roll[:]...)
	for casino, dice := range turn.Board {
		total = mix(mix(mix(total, dice...), turn.Prizes[casino]...), 0)
	}
	total = mix(mix(mix(total, turn.Held...), turn.Money...), turn.CardsWon...)
	total = mix(total, slices.Concat(turn.Unseen, turn.Returned)...)
	total = mix(total, slices.Concat(turn.NeutralRoll[:], turn.NeutralHeld)...)
	return turn.Legal[int(total)%len(turn.Legal)]
}

func (p *probe) End(result croupier.Result) {
	lag()
	fmt.Fprintln(os.Stderr, "end", p.seed, result.Money[0], len(result.Winners), bit[result.Fault != ""])
}

func main() {
	croupier.Run(setup, func(seed uint32) croupier.Bot {
		lag()
		fmt.Fprintln(os.Stderr, "new", seed)
		return &probe{seed: seed}
	})
}
