"""From a template to a page, in which users' text stays text."""

from datetime import datetime, tzinfo
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from croupier_app.terminal.words import counted, rules_in_words

STATIC = Path(__file__).with_name("static")


def policy(source: str = "'self'") -> str:
    """The content security policy: nothing inline, and nothing from elsewhere."""
    loads = "; ".join(f"{kind}-src {source}" for kind in ("script", "style", "img"))
    return f"default-src 'none'; {loads}; connect-src 'self'; form-action 'self'; base-uri 'none'"


def render(template: str, **context: object) -> bytes:
    return _environment().get_template(f"{template}.html").render(context).encode(errors="replace")


def for_spreadsheets(csv: str) -> bytes:
    """Without a byte-order mark, Excel garbles every name that is not ASCII."""
    return csv.encode("utf-8-sig")


def _name(text: str) -> Markup:
    """Isolated, so that a right-to-left name does not pull its neighbours along."""
    return Markup('<bdi class="name">{}</bdi>').format(text)


def _when(moment: float | datetime, zone: tzinfo | None, seconds: bool = False) -> Markup:
    at = moment if isinstance(moment, datetime) else datetime.fromtimestamp(int(moment), zone)
    shown = f"{at.day} {at:%b %Y, %H:%M}" + (f":{at:%S}" if seconds and at.second else "")
    return Markup('<time datetime="{}">{}</time>').format(at.isoformat(), shown)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "name": _name,
        "when": _when,
        "counted": counted,
        "in_words": rules_in_words,
        "number": "{:,.0f}".format,
        "money": "${:,.0f}".format,
        "percent": "{:.1%}".format,
        "whole": "{:.0f}".format,
    }
    return environment
