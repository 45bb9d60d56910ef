"""Renders pages from templates, escaping all text that users wrote."""

import re
import secrets
from datetime import datetime, tzinfo
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from croupier_app.terminal.words import chance, counted, is_ahead
from croupier_app.web.links import slug
from croupier_tournaments.api.progress import duration
from croupier_tournaments.results.ranks import TOLERANCE

STATIC = Path(__file__).with_name("static")


def policy(source: str = "'self'") -> str:
    """The content security policy: nothing inline, and nothing from elsewhere."""
    loads = "; ".join(f"{kind}-src {source}" for kind in ("script", "style", "img"))
    return f"default-src 'none'; {loads}; connect-src 'self'; form-action 'self'; base-uri 'none'"


def render(template: str, **context: object) -> bytes:
    return _environment().get_template(f"{template}.html").render(context).encode(errors="replace")


def for_spreadsheets(csv: str) -> bytes:
    """Encodes with a byte-order mark, without which Excel garbles names that are not ASCII."""
    return csv.encode("utf-8-sig")


@lru_cache(maxsize=4096)
def _name(text: str) -> Markup:
    """Wraps a name in <bdi>, so that a right-to-left name does not reorder the text around it."""
    return Markup('<bdi class="name">{}</bdi>').format(text)


def _bar(share: float, mark: float | None = None) -> Markup:
    """A bar that shows `share`, with a line at `mark`. A Jinja macro would take five times as
    long, and a bot's page has a bar for each opponent."""
    line = "" if mark is None else f'<line x1="{mark:.1%}" x2="{mark:.1%}" y2="16"/>'
    return Markup(
        '<svg class="bar" aria-hidden="true">'
        '<rect class="track" width="100%" y="4" height="8" rx="4"/>'
        f'<rect class="fill" width="{share:.1%}" y="4" height="8" rx="4"/>{line}</svg>'
    )


def _when(moment: float | datetime, zone: tzinfo | None, seconds: bool = False) -> Markup:
    at = moment if isinstance(moment, datetime) else datetime.fromtimestamp(int(moment), zone)
    shown = f"{at.day} {at:%b %Y, %H:%M}" + (f":{at:%S}" if seconds and at.second else "")
    return Markup('<time datetime="{}">{}</time>').format(at.isoformat(), shown)


@lru_cache(maxsize=256)
def _markdown(text: str) -> Markup:
    """Escapes raw HTML, and turns images into links, so that nothing loads from another site."""
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    aligned = re.compile(r'(<t[hd]) style="text-align:(\w+)"')  # The CSP forbids inline styles.
    return Markup(aligned.sub(r'\1 class="\2"', parser.disable("image").render(text)))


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
    environment.globals["nonce"] = lambda: secrets.token_hex(16)
    environment.globals["tolerance"] = TOLERANCE
    environment.filters |= {
        "markdown": _markdown,
        "slug": slug,
        "name": _name,
        "bar": _bar,
        "when": _when,
        "counted": counted,
        "chance": chance,
        "is_ahead": is_ahead,
        "in_words": lambda rules: rules.in_words,
        "number": "{:,.0f}".format,
        "duration": duration,
        "roughly": lambda number: f"{float(f'{number:.2g}'):,.10g}",
        "money": "${:,.0f}".format,
        "percent": "{:.1%}".format,
        "whole": "{:.0f}".format,
    }
    return environment
