// Tests the forward model against Croupier's own rules: croupier vectors | go run ./conformance
package main

import (
	"bufio"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"bot/croupier"
)

// numbers is what is left of a line.
type numbers []int64

func (n *numbers) take(count int) []int64 {
	taken := (*n)[:count]
	*n = (*n)[count:]
	return taken
}

func (n *numbers) next() int            { return int(n.take(1)[0]) }
func (n *numbers) cards() []int64       { return n.take(n.next()) }
func (n *numbers) dice(count int) []int { return convert[int](n.take(count)) }
func (n *numbers) roll() [6]int         { return [6]int(n.dice(6)) }

func (n *numbers) move() croupier.Move {
	return croupier.Move{Face: n.next(), Count: n.next(), Stop: n.next() == 1}
}

func convert[To, From int | int8 | int64](values []From) (converted []To) {
	for _, value := range values {
		converted = append(converted, To(value))
	}
	return converted
}

func wide(values ...int) []int64 { return convert[int64](values) }

var bit = map[bool]int{true: 1}

func readTurn(rules croupier.Rules, n *numbers) *croupier.Turn {
	turn := &croupier.Turn{Rules: rules, Seat: n.next(), Round: n.next()}
	turn.Held, turn.NeutralHeld = n.dice(rules.Seats), n.dice(rules.Seats)
	turn.Money, turn.CardsWon = n.take(rules.Seats), n.dice(rules.Seats)
	for casino := range 6 {
		turn.Board[casino] = n.dice(rules.Seats + bit[rules.NeutralDice])
	}
	for casino := range 6 {
		turn.Prizes[casino] = n.cards()
	}
	turn.Roll, turn.NeutralRoll, turn.Unseen, turn.Returned = n.roll(), n.roll(), n.cards(), n.cards()
	return turn
}

func position(rules croupier.Rules, s *croupier.State) []int64 {
	all := slices.Concat(wide(s.Seat, s.Round), wide(s.Held[:s.Seats]...),
		wide(s.NeutralHeld[:s.Seats]...), s.Money[:s.Seats], wide(s.CardsWon[:s.Seats]...))
	for _, dice := range s.Board {
		all = append(all, convert[int64](dice[:s.Seats+bit[rules.NeutralDice]])...)
	}
	for _, padded := range s.Prizes {
		cards := slices.DeleteFunc(padded[:], func(card int64) bool { return card == 0 })
		all = append(append(all, int64(len(cards))), cards...)
	}
	return all
}

func refuses(state *croupier.State, move croupier.Move) (refused bool) {
	defer func() { refused = recover() != nil }()
	state.Apply(move)
	return false
}

func main() {
	log.SetFlags(0)
	var rules croupier.Rules
	var state croupier.State
	games, lines := 0, bufio.NewScanner(os.Stdin)
	for line := 1; lines.Scan(); line++ {
		words := strings.Fields(lines.Text())
		var n numbers
		for _, word := range words[1+bit[words[0] == "rules"]:] {
			number, err := strconv.ParseInt(word, 10, 64)
			if err != nil {
				log.Fatalf("line %d: %v", line, err)
			}
			n = append(n, number)
		}
		var found []int64 // It must equal what is left of the line.
		switch words[0] {
		case "throws":
			dice := n.next()
			for _, throw := range croupier.Throws(dice) {
				ways := math.Round(throw.Chance * math.Pow(6, float64(dice)))
				found = append(append(found, wide(throw.Roll[:]...)...), int64(ways))
			}
		case "rules":
			rules = croupier.Rules{Name: words[1], Seats: n.next(), Rounds: n.next()}
			rules.PassLeftovers, rules.NeutralDice = n.next() == 1, n.next() == 1
			games++
		case "turn":
			state = croupier.NewState(readTurn(rules, &n))
		case "legal":
			for _, move := range state.AppendLegal(nil) {
				found = append(found, int64(move.Face), int64(move.Count), int64(bit[move.Stop]))
			}
		case "illegal":
			if !refuses(&state, n.move()) {
				log.Fatalf("line %d: an illegal move was made", line)
			}
		case "move":
			other := state
			state.Apply(n.move())
			other.Apply(other.AppendLegal(nil)[0]) // What a copy does must not show.
		case "due":
			own, neutral := state.ToThrow()
			found = wide(state.Seat, own, neutral)
		case "throw":
			state.Throw(n.roll(), n.roll())
		case "state":
			found = position(rules, &state)
		case "winners":
			found = wide(state.Winners()...)
		case "end":
			found = wide(games)
		}
		if !slices.Equal(found, n) {
			log.Fatalf("line %d: %s: expected %v, found %v", line, words[0], n, found)
		}
		if words[0] == "end" {
			fmt.Println(games, "games agree")
			return
		}
	}
	log.Fatal("the vectors stop before their last line")
}
