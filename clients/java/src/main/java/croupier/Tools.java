package croupier;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import java.util.Objects;

/** The bot's parameters, and the clock and note of the move that it is choosing. */
public final class Tools {
  static Stopwatch watch = new Stopwatch(false);
  static String note = "";

  /** A reply's moves share its time, so a bot that watches the clock sends each move alone. */
  static volatile boolean timed;

  private Tools() {}

  /**
   * The parameter of this name, or else {@code fallback}. Gson reads it as the fallback's class: a
   * number, a boolean, a string, an array or a record.
   *
   * @throws IllegalArgumentException if it is no such thing
   */
  @SuppressWarnings("unchecked")
  public static <T> T param(String name, T fallback) {
    JsonElement value = Params.ALL.get(name);
    if (value != null && fallback instanceof Boolean && !value.toString().matches("true|false")) {
      // Gson would read any text as false.
      throw new IllegalArgumentException("CROUPIER_PARAMS: " + name + " must be true or false");
    }
    try {
      // From text, as Gson would otherwise round 2.5 down to an int.
      return value == null
          ? fallback
          : (T) Params.GSON.fromJson(value.toString(), fallback.getClass());
    } catch (JsonParseException | IllegalArgumentException error) {
      throw new IllegalArgumentException("CROUPIER_PARAMS: " + name + ": " + error.getMessage());
    }
  }

  /**
   * Keeps 200 characters with the move that {@code act} is choosing, in place of an earlier note.
   * Call it from {@code act}'s own thread.
   */
  public static void note(Object text) {
    note = String.valueOf(text);
  }

  /** The seconds charged to this move so far, to compare with {@link Turn#timeLeft}. */
  public static double elapsed() {
    timed = true;
    return watch.seconds();
  }

  /** Loaded on first use. */
  private static final class Params {
    static final Gson GSON = new Gson();
    static final JsonObject ALL =
        Objects.requireNonNullElseGet(
            GSON.fromJson(Client.setting("CROUPIER_PARAMS"), JsonObject.class), JsonObject::new);
  }
}
