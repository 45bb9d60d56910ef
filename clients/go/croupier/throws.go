package croupier

import (
	"math/rand/v2"
	"sync"
)

const handSize = 8

var sixToThe = [handSize + 1]uint32{1, 6, 36, 216, 1296, 7776, 46656, 279936, 1679616}

// A Throw is a roll, as how many dice show each face, with its probability.
type Throw struct {
	Roll   [6]int
	Chance float64
}

// Throws lists every roll of 0 to 8 dice. The list is shared: do not change it.
func Throws(dice int) []Throw {
	return allThrows()[dice]
}

var allThrows = sync.OnceValue(func() (throws [handSize + 1][]Throw) {
	throws[0] = []Throw{{Chance: 1}}
	for dice := 1; dice <= handSize; dice++ {
		for _, fewer := range throws[dice-1] {
			// Each roll arises once, as the new die is never below the highest face so far.
			highest := 5
			for highest > 0 && fewer.Roll[highest] == 0 {
				highest--
			}
			for face := highest; face < 6; face++ {
				throw := fewer
				throw.Roll[face]++
				throw.Chance *= float64(dice) / float64(6*throw.Roll[face])
				throws[dice] = append(throws[dice], throw)
			}
		}
	}
	return throws
})

// RandomRoll throws 0 to 8 dice.
func RandomRoll(dice int, rng *rand.Rand) (roll [6]int) {
	if dice > 0 {
		faces := rng.Uint32N(sixToThe[dice]) // One draw serves: each digit in base 6 is a die.
		for range dice {
			roll[faces%6]++
			faces /= 6
		}
	}
	return roll
}
