package dev.screed.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.table.Mode;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Paimon's own writer and reader, old and new, take turns with Screed on one table. */
class PaimonVersionsTest {
  private static final Map<String, String> MERGE_EAGERLY =
      Map.of("self-optimizing.minor.trigger.file-count", "2");

  private static URLClassLoader oldPaimon;

  @TempDir Path folder;

  @BeforeAll
  static void loadOldPaimon() throws Exception {
    URL testClasses = PaimonClient.class.getProtectionDomain().getCodeSource().getLocation();
    Path jar = Path.of(testClasses.toURI()).resolveSibling("old-paimon/paimon-bundle-1.3.1.jar");
    oldPaimon =
        new URLClassLoader(new URL[] {jar.toUri().toURL(), testClasses}, new WithoutPaimon());
    assertThat(
            oldPaimon
                .loadClass(CoreOptions.class.getName())
                .getProtectionDomain()
                .getCodeSource()
                .getLocation())
        .isEqualTo(jar.toUri().toURL());
  }

  @AfterAll
  static void closeOldPaimon() throws IOException {
    oldPaimon.close();
  }

  static Stream<Arguments> tables() {
    return Stream.of("1.3.1", "2.1.0")
        .flatMap(
            version ->
                Stream.of(
                        "primary-key=id bucket=2 file.format.per.level=0:avro",
                        "primary-key=id bucket=2 deletion-vectors.enabled=true",
                        "primary-key=id bucket=-1 deletion-vectors.enabled=true",
                        "primary-key=id bucket=-1 changelog-producer=lookup",
                        "bucket=-1",
                        "bucket=-1 row-tracking.enabled=true",
                        "bucket=2 bucket-key=id")
                    .map(options -> Arguments.of(version, options)));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void writerAndReaderGoOnAfterEachCompaction(String version, String options) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder().column("id", DataTypes.BIGINT()).column("amount", DataTypes.BIGINT());
    PaimonTable table = PaimonTable.create(folder, schema, options.split(" "));
    boolean keyed = options.startsWith("primary-key");
    Random random = new Random(5);
    List<String> model = new ArrayList<>();

    for (Mode mode : List.of(Mode.FULL, Mode.MINOR, Mode.FULL)) {
      // First a writer that compacts by itself, then two that leave their files to Screed.
      for (boolean compacts : new boolean[] {true, false, false}) {
        // The first run is so large that a minor merge stays above it.
        long[] ids =
            random
                .longs(model.isEmpty() ? 3000 : 12, keyed && !model.isEmpty() ? -1000 : 1, 1000)
                .filter(id -> id != 0)
                .toArray();
        apply(ids, keyed, model);
        List<String> rows = run(version, compacts, ids);
        if (compacts) {
          assertThat(rows).containsExactlyInAnyOrderElementsOf(model);
        }
      }

      assertThat(
              table.screed(
                  table.settings().mode(mode).rewriteAllAvro(true).tableOptions(MERGE_EAGERLY)))
          .isNotEmpty();

      assertThat(run(version, false)).containsExactlyInAnyOrderElementsOf(model);
      assertThat(table.filesWithVectors().isEmpty())
          .isEqualTo(mode == Mode.FULL || !options.contains(PaimonTable.VECTORS));
    }
  }

  private static void apply(long[] ids, boolean keyed, List<String> model) {
    for (long id : ids) {
      String key = Math.abs(id) + "=";
      if (keyed) {
        model.removeIf(row -> row.startsWith(key));
      }
      if (id > 0) {
        model.add(key + id * ids[0]);
      }
    }
  }

  @SuppressWarnings("unchecked")
  private List<String> run(String version, boolean compacts, long... ids) throws Exception {
    ClassLoader own = Thread.currentThread().getContextClassLoader();
    ClassLoader loader = version.equals("1.3.1") ? oldPaimon : own;
    Thread.currentThread().setContextClassLoader(loader);
    try {
      return ((BiFunction<String, long[], List<String>>)
              loader
                  .loadClass(PaimonClient.class.getName())
                  .getConstructor(boolean.class)
                  .newInstance(compacts))
          .apply(folder.toString(), ids);
    } finally {
      Thread.currentThread().setContextClassLoader(own);
    }
  }

  /** Shares Hadoop and the native codecs, which a process can load only once. */
  private static final class WithoutPaimon extends ClassLoader {
    WithoutPaimon() {
      super(getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (name.contains(".paimon.")) {
        throw new ClassNotFoundException(name);
      }
      return PaimonVersionsTest.class.getClassLoader().loadClass(name);
    }
  }
}
