"""What the headings of a class list mean, in the languages and course systems that we know."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from croupier.text import printable
from croupier_tournaments.competition.accounts.members import Member
from croupier_tournaments.competition.accounts.teams import likeness

# The headings in these sets are in the normalised form that `meaning` returns.
TEAM = {"team", "teams", "teamname", "équipe", "equipe", "equipo", "تیم", "نامتیم"}
GROUP = {"group", "groups", "groupname", "gruppe", "gruppen", "groupe", "groupes", "grupo", "گروه"}
SECTION = {"section", "sections", "secciones", "tutorial", "tutorium", "lab", "class", "کلاس"}
ADDRESS = {"email", "emails", "emailaddress", "mail", "emailadresse", "courriel", "correo", "ایمیل"}
LOGIN = {"sisloginid", "loginid", "login", "username", "netid", "anmeldename", "نامکاربری"}
NUMBER = {
    *("sisuserid", "userid", "idnumber", "studentnumber", "studentno", "studentid"),
    *("matrikelnummer", "matrikelnr", "شمارهدانشجویی"),
}
CANVAS_ID = {"canvasuserid"}
BARE_NUMBER = {"id", "number"}
"""Such a column may just number the rows, so it identifies students only if no other does."""
FULL_NAME = {"fullname", "student", "member", "members", "vollständigername", "نامونامخانوادگی"}
NAME = {"name", "names", "nom", "nombre", "نام"}
FIRST_NAME = {"firstname", "givenname", "vorname", "prénom"}
LAST_NAME = {"lastname", "surname", "familyname", "nachname", "apellidos", "نامخانوادگی"}
ROLE = {"role", "roles", "rolle"}

IDENTIFIERS = ADDRESS | LOGIN | NUMBER | CANVAS_ID
NAMES = FULL_NAME | NAME | FIRST_NAME | LAST_NAME

_EMAIL = re.compile(r"(?<![^\s,;:<(])[^@\s,;:<(]+@[\w-]+(?:\.[\w-]+)+")
_NOTHING = {"na", "none", "null", "unassigned", "tbd"}


def word(cell: str) -> str:
    """The text without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", likeness(cell[:1000]))


@lru_cache(maxsize=1024)
def meaning(heading: str) -> str:
    """Normalises a heading, so that "Member 2: e-mail" and "Email" are equal."""
    plain = re.sub(r"\d", "", word(heading))
    short = re.sub(r"^(member|student|your)", "", plain)
    return short if short in ADDRESS | LOGIN | NAMES else plain


def is_blank(cell: str) -> bool:
    """Whether the cell is empty, or holds what people write in place of an empty cell."""
    return not likeness(cell).strip("-–—") or word(cell) in _NOTHING


def cell_under(cells: Mapping[str, str], meanings: Collection[str]) -> str:
    """The first filled cell whose heading has one of the meanings, or nothing."""
    found = (cell for heading, cell in cells.items() if meaning(heading) in meanings)
    return next((cell for cell in found if not is_blank(cell)), "")


def addresses(text: str) -> list[str]:
    return [printable(found) for found in _EMAIL.findall(text)]


def address_of(member: Member) -> str:
    """The member's email address, or nothing if none is known."""
    return next(iter(addresses(f"{member.identity} {cell_under(member.cells, ADDRESS)}")), "")


def is_canvas_gradebook(headings: Collection[str]) -> bool:
    meanings = [meaning(heading) for heading in headings]
    return {"student", "id", "section"} <= set(meanings) and bool(
        {"sisloginid", "sisuserid"} & set(meanings) or meanings[:3] == ["student", "id", "section"]
    )
