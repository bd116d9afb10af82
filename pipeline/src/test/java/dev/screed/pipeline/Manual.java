package dev.screed.pipeline;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One page of the manual, and the code in it. */
public record Manual(Path file) {
  static final Path ROOT = Path.of(System.getProperty("screed.root"));

  public static Manual page(String name) {
    return new Manual(ROOT.resolve(name));
  }

  static List<Manual> pages() throws IOException {
    try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
      return Stream.concat(
              Stream.of(page("README.md"), page("CONTRIBUTING.md"), page("CHANGELOG.md")),
              docs.filter(file -> file.toString().endsWith(".md")).sorted().map(Manual::new))
          .toList();
    }
  }

  /** The first group of each match. */
  public List<String> find(String regex) {
    try {
      return Pattern.compile(regex)
          .matcher(Files.readString(file))
          .results()
          .map(match -> match.group(1))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public List<String> blocks(String language) {
    return find("(?ms)^```" + language + "\n(.*?)^```");
  }

  /** Each shell command on one line, without its comment. */
  List<String> commands() {
    return blocks("sh").stream()
        .flatMap(block -> block.replaceAll("\\\\\n\\s*", "").lines())
        .map(line -> line.replaceFirst("(^|\\s+)# .*", ""))
        .filter(line -> !line.isBlank())
        .toList();
  }

  @Override
  public String toString() {
    return ROOT.relativize(file).toString();
  }
}
