package croupier;

/** One object plays one game. */
public interface Bot {
  /** Chooses one of {@code turn.legal()}. An exception forfeits this game only. */
  Move act(Turn turn) throws Exception;

  /** Runs when this object's game is over. */
  default void end(Result result) throws Exception {}
}
