import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Answers one line with another: `today`, `random`, or the name of a way to wait for an hour. */
public class Sleeper {
  static final long HOUR = 3_600_000;

  static String answer(String line) throws Exception {
    if (line.equals("today")) return LocalDate.now(ZoneOffset.UTC).toString();
    if (line.equals("random")) return Long.toString(UUID.randomUUID().getLeastSignificantBits());
    long before = System.currentTimeMillis();
    if (line.equals("sleep")) Thread.sleep(HOUR);
    if (line.equals("latch")) new CountDownLatch(1).await(1, TimeUnit.HOURS);
    return Long.toString((System.currentTimeMillis() - before + 1000) / HOUR).concat(" h");
  }

  static void serve(Socket caller) {
    try (caller) {
      var lines = new BufferedReader(new InputStreamReader(caller.getInputStream()));
      for (String line; (line = lines.readLine()) != null; ) {
        caller.getOutputStream().write(answer(line).concat("\n").getBytes());
      }
    } catch (Exception gone) {
      // ordeal resets the connections that it has done with.
    }
  }

  public static void main(String[] arguments) throws Exception {
    var listener = new ServerSocket(Integer.parseInt(System.getenv("PORT")), 8, InetAddress.getLoopbackAddress());
    while (true) {
      Socket caller = listener.accept();
      new Thread(() -> serve(caller)).start();
    }
  }
}
