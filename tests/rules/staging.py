"""Ways to bring a game to a chosen position through the public API."""

from croupier import Move, Rules

EVERY_RULES = [
    Rules(name, seats, **options)
    for name, options in [
        ("standard", {}),
        ("standard", {"pass_leftovers": True}),
        ("single-throw", {}),
        ("classic", {}),
        ("classic", {"neutral_dice": True}),
    ]
    for seats in range(2, 5 if "neutral_dice" in options else 6)
]


def describe(rules):
    option = "+leftovers" * rules.pass_leftovers + "+neutral" * rules.neutral_dice
    return f"{rules.name}{option}-{rules.seats}"


def roll(faces):
    """`roll("116")` is two ones and a six."""
    return tuple(faces.count(face) for face in "123456")


def place(state, face, count, stop=False):
    """The seat throws just `count` dice of `face`, and places them."""
    held, _ = state.to_throw
    state.throw(roll(str(face) * count + str(face % 6 + 1) * (held - count)))
    state.apply(Move(face, count, stop))


def play_round(state, *wanted):
    """Each seat places the faces in its string, lowest first, and then stops if it holds dice."""
    left, number = [sorted(faces) for faces in wanted], state.round
    while state.round == number and not state.over:
        faces = left[state.seat]
        face, count = faces[0], faces.count(faces[0])
        del faces[:count]
        place(state, int(face), count, stop=not faces and count < state.to_throw[0])
    assert not any(left)
