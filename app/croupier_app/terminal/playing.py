"""A person's game at the terminal."""

from collections.abc import Sequence

from rich.console import Console

from croupier.dice import new_secret
from croupier_app.terminal.asking import LeftError, ask_move, instructions
from croupier_app.terminal.drawing import Drawing
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.interactive.play import CasualBots, CasualGame, Reply


def play_at_terminal(
    console: Console, terms: Terms, bots: Sequence[Program], seat: int, seed: int | None
) -> None:
    game = CasualGame(terms.rules, "you", [bot.name for bot in bots], seat, new_secret(seed))
    drawing = Drawing(console, game.rules, game.names)

    def person() -> Reply:
        drawing.position(turn := game.state.turn())
        return Reply(ask_move(turn))

    print(f"Las Vegas: {game.rules.in_words}")
    drawing.seats()
    print(instructions(game.rules), flush=True)
    try:
        with CasualBots(game, terms, bots) as opponents:
            opponents.start()
            while not game.state.over:
                for step in game.play(person() if game.persons_turn else opponents.ask(game)):
                    drawing.step(step._replace(note=""))
            opponents.tell(game.outcome())
    except LeftError:
        print("You left the game.")
    else:
        drawing.outcome(game.outcome())
