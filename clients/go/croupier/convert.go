package croupier

import "bot/wire"

func newRules(rules *wire.Rules) Rules {
	return Rules{
		Name:          rules.GetName(),
		Seats:         int(rules.GetSeats()),
		Rounds:        int(rules.GetRounds()),
		Deck:          rules.GetDeck(),
		PassLeftovers: rules.GetPassLeftovers(),
		NeutralDice:   rules.GetNeutralDice(),
	}
}

func newClock(clock *wire.Clock) Clock {
	return Clock{Startup: clock.GetStartup(), Move: clock.GetMove(), Bank: clock.GetBank()}
}

func newTurn(rules Rules, fields *wire.Turn) *Turn {
	turn := &Turn{
		Rules:       rules,
		Seat:        int(fields.Seat),
		Round:       int(fields.Round),
		Roll:        [6]int(ints(fields.Roll)),
		Legal:       make([]Move, len(fields.LegalFaces)),
		Held:        ints(fields.Held),
		Money:       fields.Money,
		CardsWon:    ints(fields.CardsWon),
		Unseen:      fields.Unseen,
		Returned:    fields.Returned,
		NeutralHeld: make([]int, rules.Seats),
		TimeLeft:    fields.TimeLeft,
	}
	copy(turn.NeutralRoll[:], ints(fields.NeutralRoll))
	copy(turn.NeutralHeld, ints(fields.NeutralHeld))
	for i, face := range fields.LegalFaces {
		turn.Legal[i] = Move{int(face), int(fields.LegalCounts[i]), fields.LegalStops[i]}
	}
	board, prizes, colours := ints(fields.Board), fields.Prizes, len(fields.Board)/6
	for casino, cards := range fields.PrizeCounts {
		// Capacities are cut too, so that appending to one casino cannot overwrite the next.
		turn.Board[casino], board = board[:colours:colours], board[colours:]
		turn.Prizes[casino], prizes = prizes[:cards:cards], prizes[cards:]
	}
	return turn
}

func newResult(result *wire.Result) Result {
	return Result{Money: result.Money, Winners: ints(result.Winners), Fault: result.FaultMessage}
}

func ints(numbers []uint32) []int {
	converted := make([]int, len(numbers))
	for i, number := range numbers {
		converted[i] = int(number)
	}
	return converted
}
