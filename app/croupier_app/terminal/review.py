"""Prints the result of `croupier analyze` as text."""

from textwrap import fill

from croupier import Turn
from croupier.throws import FACES
from croupier_app.terminal.output import print_grid, say
from croupier_app.terminal.words import counted, money, placing, throw
from croupier_tournaments.results.analysis import SLIGHT, Analysis, Measure, Mistake, Selection
from croupier_tournaments.results.intervals import CONFIDENCE

HABITS_SHOWN = 4


def print_review(chosen: Selection, found: Analysis, db_flag: str) -> None:
    games = counted(found.games, "game")
    if found.games < chosen.stored:
        games = f"{found.games:,} of {chosen.stored:,} games (--games 0 takes all)"
    say(f"{chosen.bot} in {chosen.tournament}: {games}, {counted(found.decisions, 'decision')}")
    if found.loss_per_decision is None:
        say("Every move was made by the referee after a forfeit, or had no alternative.")
        return
    exact = found.measure is Measure.MONEY
    amount, interval = _expected if exact else _points, "too few deals for an interval"
    if found.interval:
        interval = f"{CONFIDENCE:.0%} interval {' to '.join(map(amount, found.interval))}"
    label = "Expected loss:" if exact else "Chance lost:  "
    near = "" if exact else f", or within {_points(SLIGHT)} of it"
    say(f"{label} {amount(found.loss_per_decision)} a decision ({interval})")
    say(f"               {amount(found.loss_per_game)} a game")
    say(f"Best move:     {1 - found.mistakes / found.decisions:.1%} of decisions{near}")
    if not exact:
        say(f"Doubt:         {_points(found.doubt)} a decision, between two depths of search")
    if found.habits:
        say("\nThe kinds of mistake that cost most in all:")
    for number, habit in enumerate(found.habits[:HABITS_SHOWN], 1):
        game, choice = habit.worst
        cost = f"{habit.loss / found.total_loss:.0%} of the loss, in {counted(habit.moves, 'move')}"
        say(f"{number}. {habit.kind.value}: {amount(habit.loss / found.games)} a game ({cost})")
        say(f"   Its worst: croupier replay {game} --move {choice.number}{db_flag}")
    if found.worst:
        say("\nThe worst single moves:")
    for mistake in found.worst:
        _print_mistake(mistake, amount(mistake.choice.loss), exact)
    if found.worst:
        game, choice = found.worst[0]
        say(f"\nTo see one in its game: croupier replay {game} --move {choice.number}{db_flag}")
    say("\n" + fill(found.not_modelled, 80))


def _print_mistake(mistake: Mistake, lost: str, exact: bool) -> None:
    choice, turn = mistake.choice, mistake.choice.turn
    order = "moving first" if turn.seat == (turn.round - 1) % 2 else "moving second"
    say(
        f"\nGame {mistake.game}, move {choice.number} "
        f"(round {turn.round}, {order if exact else f'seat {turn.seat}'}): lost {lost}\n"
        f"Threw {throw(turn)}. Played: {placing(choice.played)}. Better: {placing(choice.best)}."
    )
    columns = ["Casino", *(f">{face}" for face in FACES)]
    prizes = ["+".join(map(money, cards)) or "-" for cards in turn.prizes]
    if exact:
        rows = [["Own dice", *_dice(turn, turn.seat)], ["Rival's", *_dice(turn, 1 - turn.seat)]]
        print_grid(columns, [["Card", *prizes], *rows])
        return
    rows = [
        [f"Seat {seat}" + " (own)" * (seat == turn.seat), *_dice(turn, seat), str(held), money(won)]
        for seat, (held, won) in enumerate(zip(turn.held, turn.money, strict=True))
    ]
    rows += [["Neutral", *_dice(turn, -1), "", ""]] * turn.rules.neutral_dice
    print_grid([*columns, ">Holds", ">Money"], [["Cards", *prizes, "", ""], *rows])


def _dice(turn: Turn, colour: int) -> list[str]:
    return [str(dice[colour] or ".") for dice in turn.board]


def _points(chance: float) -> str:
    return f"{100 * chance:.{2 if chance < 0.1 else 1}f} points"


def _expected(amount: float) -> str:
    """Formats an expected loss in whole dollars, or to three significant digits below $100."""
    return f"${amount:,.0f}" if amount >= 100 else f"${amount:.3g}"
