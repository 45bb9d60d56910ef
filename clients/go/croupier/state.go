package croupier

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const classicMinimum = 50_000 // "classic" deals to a casino until it holds this much.

// A State is a game in progress: the forward model. Assigning it makes an independent copy.
//
// Alternate [State.Apply] and a throw until Over. Read the fields; do not change them. They mean
// what those of [Turn] do, and are 0 past the last seat or card.
type State struct {
	Seats, Seat, Round int
	Over               bool
	Roll, NeutralRoll  [6]int // All 0 when a throw is due.
	Board              [6][5]int8
	Prizes             [6][5]int64
	Held, NeutralHeld  [5]int
	Money              [5]int64
	CardsWon           [5]int

	rounds                                     int
	standard, classic, sharedPool, neutralDice bool
	spare                                      int     // Neutral dice to throw for no seat.
	pile                                       []int64 // From the top down. Copies share it.
	unseen                                     int     // How many of its top cards nobody has seen.
}

// NewState returns the turn's position. It deals the unseen cards in the turn's order, until
// [State.Shuffle] is called.
func NewState(turn *Turn) State {
	rules := turn.Rules
	s := State{
		Seats:       rules.Seats,
		Seat:        turn.Seat,
		Round:       turn.Round,
		Roll:        turn.Roll,
		NeutralRoll: turn.NeutralRoll,
		rounds:      rules.Rounds,
		standard:    rules.Name == "standard",
		classic:     rules.Name == "classic",
		sharedPool:  rules.Name == "single-throw" || rules.PassLeftovers,
		neutralDice: rules.NeutralDice,
		pile:        slices.Concat(turn.Unseen, turn.Returned),
		unseen:      len(turn.Unseen),
	}
	for casino := range 6 {
		copy(s.Prizes[casino][:], turn.Prizes[casino])
		for colour, dice := range turn.Board[casino] {
			s.Board[casino][colour] = int8(dice)
		}
	}
	copy(s.Held[:], turn.Held)
	copy(s.NeutralHeld[:], turn.NeutralHeld)
	copy(s.Money[:], turn.Money)
	copy(s.CardsWon[:], turn.CardsWon)
	return s
}

// Shuffle puts the unseen cards in a random order.
func (s *State) Shuffle(rng *rand.Rand) {
	s.pile = slices.Clone(s.pile)
	rng.Shuffle(s.unseen, func(i, j int) { s.pile[i], s.pile[j] = s.pile[j], s.pile[i] })
}

// AppendLegal adds the legal moves, sorted, to moves. There are at most 16.
func (s *State) AppendLegal(moves []Move) []Move {
	for i, shown := range &s.Roll {
		fewest := 1
		if s.classic {
			fewest = max(shown, 1)
		}
		for count := fewest; count <= shown; count++ {
			moves = append(moves, Move{i + 1, count, false})
			if s.standard && count < s.Held[s.Seat] {
				moves = append(moves, Move{i + 1, count, true})
			}
		}
	}
	return moves
}

// Apply makes a move, and panics if it is illegal. A round's last move also pays out and deals.
func (s *State) Apply(move Move) {
	if !s.allows(move) {
		panic(fmt.Sprintf("illegal move %+v for the roll %v", move, s.Roll))
	}
	casino := move.Face - 1
	if neutral := s.NeutralRoll[casino]; neutral > 0 {
		s.Board[casino][s.Seats] += int8(neutral)
		s.NeutralHeld[s.Seat] -= neutral
	}
	s.Board[casino][s.Seat] += int8(move.Count - s.NeutralRoll[casino])
	s.Held[s.Seat] -= move.Count
	s.Roll, s.NeutralRoll = [6]int{}, [6]int{}
	if move.Stop || s.Held[s.Seat] == 0 || !s.standard {
		s.endTurn()
	}
}

// ToThrow says how many dice the next throw has: the seat's own, and neutral ones.
func (s *State) ToThrow() (own, neutral int) {
	if s.spare > 0 {
		return 0, s.spare
	}
	return s.Held[s.Seat] - s.NeutralHeld[s.Seat], s.NeutralHeld[s.Seat]
}

// Throw supplies the dice that [State.ToThrow] asks for, and panics on others. Spare neutral dice
// (three seats) go straight to the board, and another throw is due.
func (s *State) Throw(own, neutral [6]int) {
	s.mustAwaitThrow()
	if dice, neutralDice := s.ToThrow(); sum(&own) != dice || sum(&neutral) != neutralDice {
		panic(fmt.Sprintf("the throw must have %d own and %d neutral dice", dice, neutralDice))
	}
	s.land(&own, &neutral)
}

// ThrowRandom throws with rng, so that a move is due.
func (s *State) ThrowRandom(rng *rand.Rand) {
	s.mustAwaitThrow()
	for again := true; again; {
		again = s.spare > 0
		dice, neutralDice := s.ToThrow()
		own, neutral := RandomRoll(dice, rng), RandomRoll(neutralDice, rng)
		s.land(&own, &neutral)
	}
}

// Winners lists the seats that win, once the game is Over.
func (s *State) Winners() (winners []int) {
	if !s.Over {
		panic("the game is not over")
	}
	var bestMoney int64
	var bestTieBreak int
	for seat, money := range s.Money[:s.Seats] {
		tieBreak := s.tieBreak(seat)
		if money > bestMoney || money == bestMoney && tieBreak > bestTieBreak {
			winners, bestMoney, bestTieBreak = winners[:0], money, tieBreak
		}
		if money == bestMoney && tieBreak == bestTieBreak {
			winners = append(winners, seat)
		}
	}
	return winners
}

func (s *State) tieBreak(seat int) (dice int) {
	if s.classic {
		return s.CardsWon[seat]
	}
	for casino := range 6 {
		dice += int(s.Board[casino][seat])
	}
	return dice
}

func (s *State) allows(move Move) bool {
	if move.Face < 1 || move.Face > 6 || move.Count < 1 {
		return false
	}
	shown := s.Roll[move.Face-1]
	return (move.Count == shown || move.Count < shown && !s.classic) &&
		(!move.Stop || s.standard && move.Count < s.Held[s.Seat])
}

func (s *State) mustAwaitThrow() {
	if s.Over || sum(&s.Roll) > 0 {
		panic("no throw is due")
	}
}

func (s *State) land(own, neutral *[6]int) {
	if s.spare > 0 {
		for casino, dice := range neutral {
			s.Board[casino][s.Seats] = int8(dice)
		}
		s.spare = 0
		return
	}
	s.NeutralRoll = *neutral
	for face := range 6 {
		s.Roll[face] = own[face] + neutral[face]
	}
}

func (s *State) endTurn() {
	next := s.after(s.Seat)
	if !s.classic { // Each seat has one turn a round.
		if s.sharedPool && next != (s.Round-1)%s.Seats {
			s.Held[next] = s.Held[s.Seat]
		}
		s.Held[s.Seat] = 0
	}
	for range s.Seats {
		if s.Held[next] > 0 {
			s.Seat = next
			return
		}
		next = s.after(next)
	}
	s.payOut()
	s.startRound()
}

func (s *State) after(seat int) int {
	if seat+1 == s.Seats {
		return 0
	}
	return seat + 1
}

func (s *State) payOut() {
	s.pile = slices.Clip(s.pile) // Appending must not write where another copy may.
	for casino := range 6 {
		dice, cards := s.Board[casino], &s.Prizes[casino]
		if !s.classic {
			if seat, alone := takeMost(&dice); alone && cards[0] > 0 {
				s.pay(seat, cards[0])
				cards[0] = 0
			}
			continue
		}
		for rank := 0; rank < len(cards) && cards[rank] > 0; rank++ {
			colour, alone := takeMost(&dice)
			for colour >= 0 && !alone { // Equal counts cancel.
				colour, alone = takeMost(&dice)
			}
			if alone && colour < s.Seats {
				s.pay(colour, cards[rank])
			} else {
				s.pile = append(s.pile, cards[rank])
			}
			cards[rank] = 0
		}
	}
}

// takeMost clears the highest count. It returns a colour that had it, or -1 if there are no dice,
// and whether only that one had it.
func takeMost(dice *[5]int8) (colour int, alone bool) {
	most, holders := max(dice[0], dice[1], dice[2], dice[3], dice[4], 1), 0
	colour = -1
	for i, count := range dice {
		if count == most {
			colour, dice[i] = i, 0
			holders++
		}
	}
	return colour, holders == 1
}

func (s *State) pay(seat int, card int64) {
	s.Money[seat] += card
	s.CardsWon[seat]++
}

func (s *State) startRound() {
	if s.Over = s.Round == s.rounds || !s.deal(); s.Over {
		return
	}
	s.Seat = s.Round % s.Seats
	s.Round++
	s.Board = [6][5]int8{}
	neutral := 0
	if s.neutralDice {
		neutral, s.spare = handSize/s.Seats, handSize%s.Seats
	}
	for seat := range s.Seats {
		if seat == s.Seat || !s.sharedPool {
			s.Held[seat], s.NeutralHeld[seat] = handSize+neutral, neutral
		}
	}
}

// deal fills the casinos while the pile lasts, and says whether any of them has a card.
func (s *State) deal() (anyCard bool) {
	minimum := int64(1)
	if s.classic {
		minimum = classicMinimum
	}
	for casino := range 6 {
		cards := &s.Prizes[casino]
		for dealt, total := 0, cards[0]; total < minimum && len(s.pile) > 0; dealt++ {
			card, rank := s.pile[0], dealt
			s.pile, s.unseen, total = s.pile[1:], max(s.unseen-1, 0), total+card
			for ; rank > 0 && cards[rank-1] < card; rank-- {
				cards[rank] = cards[rank-1]
			}
			cards[rank] = card
		}
		anyCard = anyCard || cards[0] > 0
	}
	return anyCard
}

func sum(roll *[6]int) int {
	return roll[0] + roll[1] + roll[2] + roll[3] + roll[4] + roll[5]
}
