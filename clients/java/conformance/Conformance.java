// Tests the forward model against Croupier's own rules:
//   croupier vectors | java -cp target/bot.jar conformance/Conformance.java

import croupier.Move;
import croupier.Rules;
import croupier.State;
import croupier.Throws;
import croupier.Turn;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringTokenizer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

public final class Conformance {
  private static StringTokenizer line;
  private static Rules rules;
  private static State state;
  private static int games;

  /** It must equal what is left of the line. */
  private static final List<Long> found = new ArrayList<>();

  public static void main(String[] args) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    int number = 1;
    for (String text; (text = input.readLine()) != null; number++) {
      line = new StringTokenizer(text);
      String word = line.nextToken();
      found.clear();
      replay(word);
      long[] expected = amounts(line.countTokens());
      if (!Arrays.equals(expected, found.stream().mapToLong(value -> value).toArray())) {
        throw new AssertionError("line " + number + ": expected " + text + ", found " + found);
      }
      if (word.equals("end")) {
        System.out.println(games + " games agree");
        return;
      }
    }
    throw new AssertionError("the vectors stop before their last line");
  }

  private static void replay(String word) {
    switch (word) {
      case "throws" -> {
        int dice = next();
        for (Throws.Throw each : Throws.of(dice)) {
          addEach(6, face -> each.roll()[face]);
          add(Math.round(each.chance() * Math.pow(6, dice)));
        }
      }
      case "rules" -> {
        rules = new Rules(line.nextToken(), next(), next(), List.of(), next() == 1, next() == 1);
        games++;
      }
      case "turn" -> state = new State(readTurn());
      case "legal" ->
          state.legal(new ArrayList<>()).forEach(m -> add(m.face(), m.count(), m.stop() ? 1 : 0));
      case "illegal" -> {
        Move move = new Move(next(), next(), next() == 1);
        try {
          state.apply(move);
          add(move.face(), move.count());
        } catch (IllegalArgumentException expected) {
          // The lines that follow show whether it changed the state.
        }
      }
      case "move" -> {
        State other = state.copy();
        state.apply(new Move(next(), next(), next() == 1));
        other.apply(other.legal(new ArrayList<>()).get(0)); // What a copy does must not show.
      }
      case "due" -> add(state.seat(), state.ownToThrow(), state.neutralToThrow());
      case "throw" -> state.throwDice(dice(6), dice(6));
      case "state" -> addPosition();
      case "winners" -> Arrays.stream(state.winners()).forEach(seat -> add(seat));
      case "end" -> add(games);
      default -> throw new AssertionError("unknown word: " + word);
    }
  }

  private static Turn readTurn() {
    int seats = rules.seats(), seat = next(), round = next();
    int[] held = dice(seats), neutralHeld = dice(seats);
    long[] money = amounts(seats);
    int[] won = dice(seats);
    int[][] board = new int[6][];
    long[][] prizes = new long[6][];
    Arrays.setAll(board, casino -> dice(colours()));
    Arrays.setAll(prizes, casino -> amounts(next()));
    int[] roll = dice(6), neutralRoll = dice(6);
    long[] unseen = amounts(next()), returned = amounts(next());
    return new Turn(
        rules,
        seat,
        round,
        roll,
        List.of(),
        board,
        prizes,
        held,
        money,
        won,
        unseen,
        returned,
        neutralRoll,
        neutralHeld);
  }

  private static void addPosition() {
    add(state.seat(), state.round());
    addEach(rules.seats(), state::held);
    addEach(rules.seats(), state::neutralHeld);
    addEach(rules.seats(), state::money);
    addEach(rules.seats(), state::cardsWon);
    addEach(6 * colours(), cell -> state.board(cell / colours() + 1, cell % colours()));
    for (int face : IntStream.rangeClosed(1, 6).toArray()) {
      int cards = (int) IntStream.range(0, 5).filter(rank -> state.prize(face, rank) > 0).count();
      add(cards);
      addEach(cards, rank -> state.prize(face, rank));
    }
  }

  private static int colours() {
    return rules.seats() + (rules.neutralDice() ? 1 : 0);
  }

  private static int next() {
    return Integer.parseInt(line.nextToken());
  }

  private static int[] dice(int count) {
    int[] values = new int[count];
    Arrays.setAll(values, index -> next());
    return values;
  }

  private static long[] amounts(int count) {
    long[] values = new long[count];
    Arrays.setAll(values, index -> Long.parseLong(line.nextToken()));
    return values;
  }

  private static void add(long... values) {
    for (long value : values) {
      found.add(value);
    }
  }

  private static void addEach(int count, IntToLongFunction value) {
    for (int index = 0; index < count; index++) {
      add(value.applyAsLong(index));
    }
  }
}
