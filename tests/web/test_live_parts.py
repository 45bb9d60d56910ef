"""Whatever a page says about the competition's state must be in a part that keeps itself fresh."""

import re
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser

from croupier_tournaments.competition.bouts import Score
from croupier_tournaments.competition.uploads import Opponent
from croupier_tournaments.submissions.unpack.reading import Upload
from helpers import wait_until
from web.in_process import competition_in, site_of
from web.test_roles import TABLE
from web.test_state import accept

_VOID = "input", "img", "meta", "link", "br", "hr"


class Still(HTMLParser):
    """What live.js leaves alone in a page's body, and the ids of the parts that it refreshes."""

    def __init__(self, page):
        super().__init__()
        self.still, self.ids, self._depth = [], [], 0
        self.feed(re.sub(r'name="token" value="\w+"', "", page.partition("<body")[2]))

    def handle_starttag(self, tag, attributes):
        if self._depth:
            self._depth += tag not in _VOID
        elif "data-live" in dict(attributes):
            self.ids.append(dict(attributes)["id"])
            self._depth = 1
        else:
            self.still.append(self.get_starttag_text())

    def handle_endtag(self, tag):
        self._depth -= bool(self._depth) and tag not in _VOID

    def handle_data(self, text):
        if text.strip() and not self._depth:
            self.still.append(text.strip())


def test_no_page_needs_a_reload_to_follow_the_competition(tmp_path):
    keys = {"invite_code": "open sesame", "hold_final": True, "hold_results": True}
    with competition_in(tmp_path, **keys) as cup, site_of(cup) as visit:
        team = cup.teams.whose(cup.teams.sign_up("Owls", None))
        ada, bot = cup.members.add("ada@example.org", "Ada", team), Upload("bot.zip", b"x")
        first = accept(cup, cup.uploads.add(team, bot))
        trial = cup.uploads.add(team, bot, against=Opponent(opponent_id=first.id))
        student, organiser = visit(ada), visit(None)
        pages = [
            (student if "T" in readers else organiser, re.sub(r"{.*?}", "1", path))
            for (method, path), readers in TABLE.items()
            if method == "GET" and "." not in path and not path.startswith("/api/")
            if path != "/organiser/storage"  # It is slow to count, so it shows a single moment.
        ]

        def look():
            answers = {path: reader(path) for reader, path in pages}
            return {path: Still(each.text) for path, each in answers.items() if each.is_success}

        def build_and_play_the_trial():
            accept(cup, trial)
            cup.bouts.settle(cup.bouts.get(1), Score.of([0.5, 1.0], 2))
            cup.uploads.relabel(first, "wise")
            cup.journal.announce("Hello", "a form")
            cup.members.add("bob@example.org", "Bob", team)
            cup.rename(team, "Wise owls")

        def extend():
            cup.deadline.extend(team, datetime.now(UTC) + timedelta(days=3))

        def close():
            cup.deadline.extend(team, None)
            cup.deadline.move(datetime.now(UTC) + timedelta(seconds=0.3))
            wait_until(lambda: cup.phase == "closing")

        def finish():
            assert cup.freeze()
            cup.end_final(cup.field_changes)
            cup.publish()

        stale, before = {}, look()
        for change in build_and_play_the_trial, close, extend, close, finish:
            change()
            after = look()
            for path in before.keys() & after.keys():
                now = after[path]
                # A page with other live parts than before is replaced whole.
                replaced = before[path].ids and before[path].ids != now.ids
                if before[path].still != now.still and not replaced:
                    stale[path] = sorted(set(before[path].still) ^ set(now.still))[:3]
            before = after
        assert not stale, "\n".join(map(str, stale.items()))
