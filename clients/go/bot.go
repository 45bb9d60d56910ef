package main

import "bot/croupier"

// Mine plays one game, so its fields belong to that game.
type Mine struct {
	seed uint32 // Draw random numbers from it to play repeatably.
}

// setup runs once, before any game and on the start-up clock: load models here.
func setup(rules croupier.Rules, clock croupier.Clock) {}

// Act chooses one of turn.Legal: here, the most dice on the best prize.
func (m *Mine) Act(turn *croupier.Turn) croupier.Move {
	best, most := turn.Legal[0], int64(-1)
	for _, move := range turn.Legal {
		var worth int64
		if prizes := turn.Prizes[move.Face-1]; len(prizes) > 0 {
			worth = int64(move.Count) * prizes[0]
		}
		if !move.Stop && worth > most {
			best, most = move, worth
		}
	}
	return best
}

func main() {
	croupier.Run(setup, func(seed uint32) croupier.Bot { return &Mine{seed: seed} })
}
