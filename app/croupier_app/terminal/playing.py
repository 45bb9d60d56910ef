"""A person's game at the terminal."""

from rich.console import Console

from croupier.moves import Move
from croupier.turn import Turn
from croupier_app.terminal.asking import LeftError, ask_move, instructions
from croupier_app.terminal.drawing import Drawing
from croupier_app.terminal.words import rules_in_words
from croupier_tournaments.interactive.play import CasualGame


def play_at_terminal(console: Console, game: CasualGame) -> None:
    drawing = Drawing(console, game.rules, game.names)

    def person(turn: Turn) -> Move:
        drawing.position(turn)
        return ask_move(turn)

    print(f"Las Vegas: {rules_in_words(game.rules)}")
    drawing.seats()
    print(instructions(game.rules), flush=True)
    try:
        game.play(person, drawing.step)
    except LeftError:
        print("You left the game.")
    else:
        drawing.outcome(game.outcome())
