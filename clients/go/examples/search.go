// A search bot: it tries each move, and plays the round out many times on the forward model.
// To use it, copy this file over bot.go.
package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"bot/croupier"
)

var params = struct{ Playouts int }{Playouts: 100} // For each move.

type Mine struct {
	rng *rand.Rand
}

func setup(rules croupier.Rules, clock croupier.Clock) {
	croupier.Params(&params)
}

func (m *Mine) Act(turn *croupier.Turn) croupier.Move {
	moves := slices.DeleteFunc(turn.Legal, func(move croupier.Move) bool { return move.Stop })
	start, leads := croupier.NewState(turn), make([]int64, len(moves))
	playouts := 0
	for playouts == 0 || playouts < params.Playouts && croupier.Elapsed() < turn.TimeLeft/2 {
		seed := m.rng.Uint64() // The same dice for every move, so that luck cancels.
		for i, move := range moves {
			leads[i] += playOut(start, move, rand.New(rand.NewPCG(seed, 0)))
		}
		playouts++
	}
	best := slices.Index(leads, slices.Max(leads))
	croupier.Note(fmt.Sprintf("lead %d after %d playouts", leads[best]/int64(playouts), playouts))
	return moves[best]
}

// playOut returns the mover's lead over the average rival at the end of the round.
func playOut(state croupier.State, move croupier.Move, rng *rand.Rand) (lead int64) {
	seat, round := state.Seat, state.Round
	for state.Apply(move); state.Round == round && !state.Over; state.Apply(quickMove(&state)) {
		state.ThrowRandom(rng)
	}
	for _, money := range state.Money[:state.Seats] {
		lead += state.Money[seat] - money
	}
	return lead / int64(state.Seats-1)
}

// quickMove wins or ties the best prize for each die that it places.
func quickMove(state *croupier.State) (best croupier.Move) {
	most := int64(-1)
	for _, move := range state.AppendLegal(make([]croupier.Move, 0, 16)) {
		dice := state.Board[move.Face-1]
		mine := int(dice[state.Seat])
		dice[state.Seat] = 0
		rival := int(slices.Max(dice[:]))
		gain := cmp.Compare(mine+move.Count, rival) - cmp.Compare(mine, rival)
		worth := int64(gain) * state.Prizes[move.Face-1][0] / int64(move.Count)
		if !move.Stop && worth > most {
			best, most = move, worth
		}
	}
	return best
}

func main() {
	croupier.Run(setup, func(seed uint32) croupier.Bot {
		return &Mine{rng: rand.New(rand.NewPCG(uint64(seed), 0))}
	})
}
