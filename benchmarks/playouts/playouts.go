// Random games on the Go kit's model. benchmarks/models.py says what it takes and prints.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"

	"bot/croupier"
)

func main() {
	var numbers []int64
	for _, word := range os.Args[2:] {
		number, _ := strconv.ParseInt(word, 10, 64)
		numbers = append(numbers, number)
	}
	games, seats, cards := numbers[0], int(numbers[1]), numbers[2:]
	turn := croupier.Turn{Rules: croupier.Rules{Name: os.Args[1], Seats: seats, Rounds: 4}, Round: 1}
	turn.Roll, turn.Unseen = [6]int{2, 2, 1, 1, 1, 1}, cards[6:]
	for casino := range 6 {
		turn.Prizes[casino] = cards[casino : casino+1]
	}
	for range seats {
		turn.Held = append(turn.Held, 8)
	}
	start, rng := croupier.NewState(&turn), rand.New(rand.NewPCG(1, 2))
	legal := make([]croupier.Move, 0, 16)
	var moves, faces, money int64
	for range games {
		state := start
		for state.Shuffle(rng); ; state.ThrowRandom(rng) {
			legal = state.AppendLegal(legal[:0])
			move := legal[rng.IntN(len(legal))]
			moves, faces = moves+1, faces+int64(move.Face)
			if state.Apply(move); state.Over {
				break
			}
		}
		money += state.Money[0]
	}
	fmt.Println(moves, faces, money)
}
