"""Notes on moves, and the time left, from the bot to the record."""

import pytest

from croupier import Rules
from croupier.clock import Clock
from croupier.dice import Deal, new_secret
from croupier.game import Game
from croupier.proof import prove
from croupier.record import to_json
from croupier.wire import MAX_NOTE
from croupier_server.referee.ask import Consultant
from croupier_server.terms import Terms
from refereeing import match, terms, written

BOTS = {
    "grpc": """
        class Noter(Bot):
            def act(self, turn):
                self.note(f"{turn.time_left:.1f} {turn.roll} " + "é" * 500)
                return turn.legal[0]
        run(Noter)
    """,
    "stdio": """
        for turn in map(json.loads, sys.stdin):
            note = f"{turn['time_left']:.1f} {tuple(turn['roll'])} " + "é" * 500 + "\\ud800"
            print(json.dumps(turn["legal"][0] | {"note": note}))
    """,
}


def expected(roll):
    return (f"7.0 {tuple(roll)} " + "é" * 500)[:MAX_NOTE]


@pytest.mark.parametrize("batch", [1, 1024])
@pytest.mark.parametrize("protocol", BOTS)
@pytest.mark.slow
def test_a_note_is_kept_with_its_move_and_out_of_the_export(protocol, batch):
    bot = written(BOTS[protocol], protocol=protocol)
    records = match(bot, 3, terms(batch=batch, move=5, bank=2), shared=True).records
    assert len(records) == 6
    for record in records:
        own = [at for at, seat in enumerate(record.movers) if record.seats[seat] == "bot"]
        assert record.notes == {at: expected(record.rolls[6 * at : 6 * at + 6]) for at in own}
        line = to_json(record)
        assert "é" not in str(line)
        prove(line | {"stage": "main"}, new_secret(7))


@pytest.mark.parametrize("protocol", BOTS)
def test_a_bot_that_is_asked_gets_the_time_left_and_gives_its_note(protocol):
    game, bot = Game(Rules(), Deal(b"key")), written(BOTS[protocol], protocol=protocol)
    with Consultant(bot, Terms(clock=Clock(60, 5, 2)), game.deal) as asked:
        assert asked.ask(game.state) == game.state.legal[0]
        assert asked.note == expected(game.state.roll)
