"""The rules once more, as plainly as they can be written, to check the fast ones against."""


class PlainReferee:
    """`play` yields what it waits for, and is sent each throw and move."""

    def __init__(self, rules, order):
        self.rules, self.pile = rules, list(order)
        self.classic = rules.name == "classic"
        self.casinos = [[] for _ in range(6)]
        self.won = [[] for _ in range(rules.seats)]
        self.board = []

    def play(self):
        for number in range(self.rules.rounds):
            for cards in self.casinos:
                while self.pile and (sum(cards) < 50_000 if self.classic else not cards):
                    cards.append(self.pile.pop(0))
            if not any(self.casinos):
                return
            seats = self.rules.seats
            self.board = [[0] * (seats + self.rules.neutral_dice) for _ in range(6)]
            order = [(number + offset) % seats for offset in range(seats)]
            yield from self.classic_round(order) if self.classic else self.standard_round(order)
            self.pay()

    def standard_round(self, order):
        single, dice = self.rules.name == "single-throw", 8
        for seat in order:
            if not (single or self.rules.pass_leftovers):
                dice = 8
            while dice:
                own, _ = yield seat, (dice, 0)
                legal = {(f + 1, n + 1, False) for f in range(6) for n in range(own[f])}
                if not single:
                    legal |= {(face, count, True) for face, count, _ in legal if count < dice}
                face, count, stop = yield legal
                self.board[face - 1][seat] += count
                dice -= count
                if stop or single:
                    break

    def classic_round(self, order):
        neutral_each = (4 if len(order) == 2 else 2) if self.rules.neutral_dice else 0
        hands = dict.fromkeys(order, (8, neutral_each))
        if neutral_each and len(order) == 3:
            _, spare = yield order[0], (0, 2)
            for dice, count in zip(self.board, spare, strict=True):
                dice[-1] += count
        while any(map(any, hands.values())):
            for seat in order:
                if any(hands[seat]):
                    own, neutral = yield seat, hands[seat]
                    shown = {f + 1: own[f] + neutral[f] for f in range(6)}
                    face, _, _ = yield {(f, count, False) for f, count in shown.items() if count}
                    self.board[face - 1][seat] += own[face - 1]
                    self.board[face - 1][-1] += neutral[face - 1]
                    hands[seat] = sum(own) - own[face - 1], sum(neutral) - neutral[face - 1]

    def pay(self):
        for cards, dice in zip(self.casinos, self.board, strict=True):
            cards.sort(reverse=True)
            for count in range(8, 0, -1) if self.classic else [max(dice)]:
                if cards and dice.count(count) == 1:
                    takers = [*self.won, self.pile]  # the neutral colour's notes go under the pile
                    takers[dice.index(count)].append(cards.pop(0))
            while self.classic and cards:
                self.pile.append(cards.pop(0))

    def outcome(self):
        scores = [
            (sum(cards), len(cards) if self.classic else sum(dice[seat] for dice in self.board))
            for seat, cards in enumerate(self.won)
        ]
        winners = tuple(seat for seat, score in enumerate(scores) if score == max(scores))
        return tuple(map(sum, self.won)), winners
