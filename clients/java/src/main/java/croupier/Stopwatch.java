package croupier;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Runs as the referee's does: on the process's CPU time, or for a remote bot on wall time. */
final class Stopwatch {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final OperatingSystemMXBean SYSTEM =
      (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();

  private final boolean remote;
  private final long thread = Thread.currentThread().getId();
  private long ownSince;
  private long allSince;

  Stopwatch(boolean remote) {
    this.remote = remote;
    restart();
  }

  void onBatch() {
    if (remote) {
      restart();
    }
  }

  void restart() {
    ownSince = own();
    allSince = all();
  }

  /** The JVM gives the whole process's time in steps of 10 ms, and one thread's exactly. */
  double seconds() {
    return Math.max(own() - ownSince, all() - allSince) / 1e9;
  }

  private long own() {
    return remote ? System.nanoTime() : THREADS.getThreadCpuTime(thread);
  }

  private long all() {
    return remote ? 0 : SYSTEM.getProcessCpuTime();
  }
}
