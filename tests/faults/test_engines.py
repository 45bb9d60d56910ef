"""The referee's two engines give the same records, faults and notes."""

import pytest

from croupier import Rules
from croupier_server.games import engines, window
from croupier_server.games.array_games import ArrayGames
from refereeing import match, terms, written

FALLIBLE = """
    class Fallible(Bot):
        def act(self, turn):
            lot = self.rng.randrange(120)
            if lot < 30:
                self.note(turn.roll)
            if lot == 0:
                raise ValueError("stuck")
            return (1, 99) if lot == 1 else self.rng.choice(turn.legal)
    run(Fallible)
"""


def comparable(records):
    for record in records:
        record.ClearField("seconds")
        for fault in record.faults:
            fault.log_tail = ""
    return sorted(records, key=lambda record: (record.deal, record.rotation))


@pytest.mark.parametrize(
    "rules",
    [
        Rules(),
        pytest.param(Rules("classic", neutral_dice=True), marks=pytest.mark.slow),
        pytest.param(Rules("single-throw"), marks=pytest.mark.slow),
    ],
    ids=lambda rules: rules.name,
)
def test_games_are_the_same_on_either_engine_and_on_both_at_once(monkeypatch, rules):
    on_arrays, start = [], ArrayGames.start

    def counted(self, fixtures):
        on_arrays.extend(fixtures)
        start(self, fixtures)

    def played(fewest):
        monkeypatch.setattr(engines, "FEWEST_FOR_ARRAYS", fewest)
        on_arrays.clear()
        records = match(written(FALLIBLE), 60, terms(rules, move=5), shared=True).records
        return comparable(records), len(on_arrays)

    monkeypatch.setattr(window, "GAME_SECONDS", 1e6)  # however busy the machine, batches grow
    monkeypatch.setattr(ArrayGames, "start", counted)
    (live, none), (arrays, every), (mixed, some) = map(played, (10_000, 0, 12))
    assert none == 0 < some < every == 120
    assert live == arrays == mixed
    assert len({fault.kind for record in live for fault in record.faults}) == 2


@pytest.mark.parametrize("fewest", [0, 10_000])
def test_either_engine_keeps_the_bank(monkeypatch, fewest):
    monkeypatch.setattr(engines, "FEWEST_FOR_ARRAYS", fewest)
    code = """
        for turn in map(json.loads, sys.stdin):
            compute(0.06 * bool(turn["game"]))
            print(json.dumps(turn["legal"][0] | {"note": turn["time_left"]}))
    """
    played = match(written(code, protocol="stdio"), 1, terms(move=0.01, bank=0.13), shared=True)
    assert played.kinds == ["timeout"] * 2
    for record in played.records:
        left = [float(record.notes[at]) for at in sorted(record.notes)]
        assert left == pytest.approx([0.14, 0.09, 0.04], abs=0.02)
        assert "0.01 s allowed" in record.faults[0].message
