"""The commands that the site tells its visitors to type."""

from croupier.clock import Clock
from croupier.rules import Rules


def installing(site: str) -> list[str]:
    return [
        "python3 -m venv croupier-env",
        ". croupier-env/bin/activate",
        f"pip install -r {site}/install.txt",
    ]


def flags_for(rules: Rules, clock: Clock) -> str:
    """The flags that make `croupier new` write these rules and this clock into bot.toml."""
    flags = [f"--rules {rules.name} --seats {rules.seats}"]
    flags += [f"--rounds {rules.rounds}"] * (rules.rounds != Rules().rounds)
    flags += [f"--deck {','.join(map(str, rules.deck))}"] * rules.custom_deck
    flags += ["--pass-leftovers"] * rules.pass_leftovers + ["--neutral-dice"] * rules.neutral_dice
    for name in "startup", "move", "bank":
        if (seconds := getattr(clock, name)) != getattr(Clock(), name):
            flags.append(f"--{name} {seconds:.15g}")
    return " ".join(flags)
