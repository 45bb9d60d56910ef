"""An analysis, for a reader."""

from textwrap import fill

from croupier.throws import FACES
from croupier_app.terminal.output import print_table, say
from croupier_app.terminal.words import counted, money, placing, throw
from croupier_tournaments.results.analysis import (
    NOT_MODELLED,
    Analysis,
    ReviewedMove,
    Selection,
)
from croupier_tournaments.results.student import CONFIDENCE


def print_review(chosen: Selection, found: Analysis) -> None:
    games = counted(found.games, "game")
    if found.games < chosen.stored:
        games = f"{found.games:,} of {chosen.stored:,} games (--games 0 takes all)"
    say(f"{chosen.bot} in {chosen.tournament}: {games}, {counted(found.decisions, 'decision')}")
    if found.loss_per_decision is None:
        say("Every move was made by the referee after a forfeit, or had no alternative.")
        return
    interval = "too few deals for an interval"
    if found.interval:
        interval = f"{CONFIDENCE:.0%} interval {' to '.join(map(_expected, found.interval))}"
    say(f"Expected loss: {_expected(found.loss_per_decision)} a decision ({interval})")
    say(f"               {_expected(found.loss_per_game)} a game")
    say(f"Best move:     {1 - found.mistakes / found.decisions:.1%} of decisions")
    for decision in found.worst:
        _print_mistake(decision)
    if found.worst:
        first = found.worst[0]
        say(f"\nTo see one in its game: croupier replay {first.game} --move {first.number}")
    say("\n" + fill(NOT_MODELLED, 80))


def _print_mistake(decision: ReviewedMove) -> None:
    turn = decision.turn
    order = "first" if turn.seat == (turn.round - 1) % 2 else "second"
    say(
        f"\nGame {decision.game}, move {decision.number} (round {turn.round}, moving {order}): "
        f"lost {_expected(decision.loss)}\n"
        f"Threw {throw(turn)}. Played: {placing(decision.played)}. "
        f"Better: {placing(decision.best)}."
    )
    print_table(
        ["Casino", *(f">{face}" for face in FACES)],
        [
            ["Card", *(money(cards[0]) if cards else "-" for cards in turn.prizes)],
            ["Own dice", *(dice[turn.seat] or "." for dice in turn.board)],
            ["Rival's", *(dice[1 - turn.seat] or "." for dice in turn.board)],
        ],
    )


def _expected(amount: float) -> str:
    """Whole dollars, unless that would hide a small loss."""
    return f"${amount:,.0f}" if amount >= 100 else f"${amount:.3g}"
