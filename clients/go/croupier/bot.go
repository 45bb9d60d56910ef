// Package croupier plays a Las Vegas bot at a Croupier server: implement [Bot] and call [Run].
//
// Seats count from 0; faces and casinos count from 1.
package croupier

// A Bot plays one game.
type Bot interface {
	// Act chooses one of turn.Legal. A panic forfeits this game only.
	Act(turn *Turn) Move
}

// An Ender is a Bot that wants to know how its game ended.
type Ender interface {
	End(result Result)
}

// A Move places Count dice that show Face on that casino, then ends the turn if Stop.
type Move struct {
	Face, Count int
	Stop        bool
}

// A Turn is a position with a throw to place: everything public, and nothing else.
type Turn struct {
	Rules       Rules
	Seat        int
	Round       int        // From 1.
	Roll        [6]int     // How many dice show each face: Roll[face-1].
	Legal       []Move     // Sorted by face, then count, then stop. There is at least one.
	Board       [6][]int   // Dice placed: Board[face-1][seat]. Neutral dice follow the last seat.
	Prizes      [6][]int64 // The cards on each casino, highest first: Prizes[face-1].
	Held        []int      // By seat: the dice that it may still place, the throw included.
	Money       []int64    // By seat.
	CardsWon    []int      // By seat.
	Unseen      []int64    // The cards that have not been dealt yet, lowest first.
	Returned    []int64    // The cards under the pile, in the order in which they follow Unseen.
	NeutralRoll [6]int     // How many of Roll are neutral.
	NeutralHeld []int      // How many of Held are neutral.
	TimeLeft    float64    // The seconds that this move may take, bank included. See [Elapsed].
}

// Rules hold for every game that a process plays.
type Rules struct {
	Name          string // "standard", "single-throw" or "classic".
	Seats, Rounds int
	Deck          []int64 // Every card in the game, lowest first.
	PassLeftovers bool
	NeutralDice   bool
}

// A Clock gives the time limits, in seconds.
type Clock struct {
	Startup float64
	Move    float64 // The allowance for each decision.
	Bank    float64 // The reserve for overruns in each game.
}

// A Result is how a game ended.
type Result struct {
	Money   []int64 // By seat.
	Winners []int
	Fault   string // The reason if this bot forfeited, and otherwise empty.
}
