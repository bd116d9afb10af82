package dev.screed.paimon;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.provider.Arguments;
import java.util.ArrayList;
import org.junit.jupiter.api.BeforeAll;
import java.util.function.BiFunction;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.data.GenericRow;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.provider.MethodSource;
import dev.screed.table.Mode;
import org.junit.jupiter.params.ParameterizedTest;
import java.util.Random;
import dev.screed.table.Replacement;
import org.apache.paimon.schema.Schema;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import java.net.URL;
import java.net.URLClassLoader;
import static org.assertj.core.api.Assertions.assertThat;
import java.nio.file.Path;

/** Paimon's own writer and reader, old and new, take turns with Screed on one table. */
class PaimonVersionsTest {
  private static URLClassLoader oldPaimon;

  @TempDir Path folder;

  @BeforeAll
  static void loadOldPaimon() throws Exception {
    URL testClasses = PaimonClient.class.getProtectionDomain().getCodeSource().getLocation();
    Path jar = Path.of(testClasses.toURI()).resolveSibling("old-paimon/paimon-bundle-1.3.1.jar");
    oldPaimon = new URLClassLoader(new URL[] {jar.toUri().toURL(), testClasses}, new WithoutPaimon());
    assertThat(oldPaimon.loadClass(CoreOptions.class.getName()).getProtectionDomain().getCodeSource().getLocation()).isEqualTo(jar.toUri().toURL());
  }

  @AfterAll
  static void closeOldPaimon() throws IOException { oldPaimon.close(); }

  static Stream<Arguments> tables() {
    return Stream.of("1.3.1", "2.1.0").flatMap(version ->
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
    Schema.Builder schema = Schema.newBuilder().column("id", DataTypes.BIGINT()).column("amount", DataTypes.BIGINT());
    PaimonTable table = PaimonTable.create(folder, schema, options.split(" "));
    boolean keyed = options.startsWith("primary-key");
    Random random = new Random(5);
    List<String> model = new ArrayList<>();

    for (Mode mode : List.of(Mode.FULL, Mode.MINOR, Mode.FULL)) {
      for (int commit = 0; commit < 2; commit++) {
        long[] ids = random.longs(model.isEmpty() ? 1500 : 12, keyed && !model.isEmpty() ? -1000 : 1, 1000).filter(id -> id != 0).toArray();
        apply(ids, keyed, model);
        assertThat(run(version, ids)).containsExactlyInAnyOrderElementsOf(model);
      }
      if (keyed && table.load().bucketMode() == BucketMode.HASH_FIXED) {
        // Left at level 0, so that it is Screed that writes deletion vectors.
        long[] ids = {1, 2, 3, 4, 5, 6};
        apply(ids, true, model);
        PaimonTable.write(table.load(), LongStream.of(ids).mapToObj(id -> GenericRow.of(id, id)).toList());
      }

      List<Replacement> groups = table.screed(table.settings().mode(mode).rewriteAllAvro(true));

      assertThat(mode == Mode.MINOR || !groups.isEmpty()).isTrue();
      assertThat(run(version)).containsExactlyInAnyOrderElementsOf(model);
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
  private List<String> run(String version, long... ids) throws Exception {
    ClassLoader own = Thread.currentThread().getContextClassLoader();
    ClassLoader loader = version.equals("1.3.1") ? oldPaimon : own;
    Thread.currentThread().setContextClassLoader(loader);
    try {
      return ((BiFunction<String, long[], List<String>>) loader.loadClass(PaimonClient.class.getName()).getConstructor().newInstance()).apply(folder.toString(), ids);
    } finally {
      Thread.currentThread().setContextClassLoader(own);
    }
  }

  /** Shares Hadoop and the native codecs, which a process can load only once. */
  private static final class WithoutPaimon extends ClassLoader {
    WithoutPaimon() { super(getPlatformClassLoader()); }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (name.contains(".paimon.")) {
        throw new ClassNotFoundException(name);
      }
      return PaimonVersionsTest.class.getClassLoader().loadClass(name);
    }
  }
}
