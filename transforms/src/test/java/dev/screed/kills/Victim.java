package dev.screed.kills;

import dev.screed.table.DataFormat;
import dev.screed.table.TableRef;
import dev.screed.testing.Runs;
import dev.screed.transforms.Compact;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A process that compacts the tables named to it, in as many waves as its first argument says. */
public final class Victim {
  private Victim() {}

  public static void main(String[] args) {
    List<TableRef> tables = Stream.of(args).skip(1).map(TableRef::path).toList();
    Runs.run(compact(tables).withPartialProgress(true).withMaxCommits(Integer.parseInt(args[0])));
  }

  /** A JVM that starts quickly, with this one's classes. */
  static ProcessBuilder process(Class<?> main, Path temporary, List<String> args) {
    Stream<String> java =
        Stream.of(
            ProcessHandle.current().info().command().orElseThrow(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xverify:none",
            "-Djava.io.tmpdir=" + temporary,
            "-cp",
            System.getProperty("java.class.path"),
            main.getName());
    return new ProcessBuilder(Stream.concat(java, args.stream()).toList())
        .redirectErrorStream(true);
  }

  static Compact compact(List<TableRef> tables) {
    return Compact.tables(tables)
        .withInPlace(true)
        .withOutputFormat(DataFormat.PARQUET)
        .withShards(3);
  }
}
