package dev.screed.benchmarks.servers;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.slf4j.LoggerFactory;

/**
 * Passes HTTP on byte for byte, so that signatures hold. It records each request, and can hold it
 * up.
 */
public final class HttpProxy implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: *(\\d+)");
  private static final Pattern CHUNKED = Pattern.compile("(?im)^transfer-encoding: *chunked");

  /** The path includes the query. */
  public record Request(String method, String path) {}

  /** Runs before a request is passed on. */
  public interface Gate {
    void pass(Request request) throws InterruptedException;
  }

  private interface Pump {
    void run() throws IOException, InterruptedException;
  }

  private final ServerSocket listener = new ServerSocket(0, 256, InetAddress.getLoopbackAddress());
  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private volatile Gate gate = request -> {};

  public HttpProxy(int target) throws IOException {
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            inBackground(() -> serve(client, target));
          }
        });
  }

  public int port() {
    return listener.getLocalPort();
  }

  public void setGate(Gate gate) {
    this.gate = gate;
  }

  /** The requests since the last call. */
  public List<Request> drain() {
    return Stream.generate(requests::poll).takeWhile(Objects::nonNull).toList();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void serve(Socket client, int target) throws IOException, InterruptedException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      inBackground(
          () -> {
            try (client) {
              server.getInputStream().transferTo(client.getOutputStream());
            }
          });
      InputStream in = new BufferedInputStream(client.getInputStream());
      while (!client.isClosed()) {
        forward(in, server.getOutputStream());
      }
    }
  }

  private void forward(InputStream in, OutputStream out) throws IOException, InterruptedException {
    String head = linesToBlank(in);
    String[] words = head.split(" ", 3);
    Request request = new Request(words[0], words[1]);
    requests.add(request);
    gate.pass(request);
    out.write(head.getBytes(StandardCharsets.ISO_8859_1));
    Matcher length = LENGTH.matcher(head);
    if (CHUNKED.matcher(head).find()) {
      long size;
      do {
        String line = line(in);
        out.write(line.getBytes(StandardCharsets.ISO_8859_1));
        size = Long.parseLong(line.replaceFirst("(?s)[;\r].*", ""), 16);
        IOUtils.copyLarge(in, out, 0, size == 0 ? 0 : size + 2);
      } while (size > 0);
      out.write(linesToBlank(in).getBytes(StandardCharsets.ISO_8859_1));
    } else if (length.find()) {
      IOUtils.copyLarge(in, out, 0, Long.parseLong(length.group(1)));
    }
  }

  private static String linesToBlank(InputStream in) throws IOException {
    StringBuilder text = new StringBuilder();
    String line;
    do {
      line = line(in);
      text.append(line);
    } while (!line.isBlank());
    return text.toString();
  }

  private static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = 0; next != '\n'; line.append((char) next)) {
      next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
    }
    return line.toString();
  }

  private static void inBackground(Pump pump) {
    Thread thread =
        new Thread(
            () -> {
              try {
                pump.run();
              } catch (IOException | InterruptedException e) {
                LoggerFactory.getLogger(HttpProxy.class).debug("A connection ended", e);
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
