package dev.screed.sort;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.screed.config.RequestedOrder;
import dev.screed.error.Failure;
import dev.screed.sort.SortSettings.Spills;
import dev.screed.testing.Folders;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SorterTest {
  private static final List<RequestedOrder.Column> COLUMNS =
      RequestedOrder.sortBy(List.of("a desc", "b nulls last", "c")).columns();

  private record Row(int id, byte @Nullable [] a, @Nullable BigInteger b, double c) {}

  private static final Comparator<Row> ORDER =
      Comparator.comparing(
              Row::a, Comparator.<byte[]>nullsFirst(Arrays::compareUnsigned).reversed())
          .thenComparing(Row::b, Comparator.nullsLast(Comparator.naturalOrder()))
          .thenComparingDouble(Row::c);

  @TempDir Path folder;

  /** In memory, in one merge of spilled runs, and in several rounds of merges. */
  @ParameterizedTest
  @ValueSource(longs = {1 << 30, 1_500_000, 300_000})
  void rowsComeBackWholeInOrderAndEqualKeysKeepTheirs(long memory) throws IOException {
    Random random = new Random(memory);
    List<Row> rows = IntStream.range(0, 30_000).mapToObj(id -> row(id, random)).toList();
    List<Integer> expected = rows.stream().sorted(ORDER).map(Row::id).toList();

    try (Sorter sorter = filled(rows, memory, folder)) {
      assertThat(ids(sorter)).isEqualTo(expected);
      assertThat(ids(sorter)).as("a second pass").isEqualTo(expected);
    }
    assertThat(folder).isEmptyDirectory();
  }

  /** Keys with a common start, which differ in few bytes or in all, and on both sides of zero. */
  @ParameterizedTest
  @CsvSource({
    "0, 1",
    "0, 200",
    "0, 5000000",
    "-70000, 70000",
    "-9223372036854775808, 9223372036854775807"
  })
  void numbersOfAnyRangeComeBackInOrder(long least, long bound) throws IOException {
    long[] numbers = new Random(bound).longs(20_000, least, bound).toArray();
    SortSettings sorting =
        new SortSettings(COLUMNS.subList(2, 3), false, folder, 1 << 30, Spills.ENCRYPTED);
    try (Sorter sorter = sorting.newSorter()) {
      BinaryKey key = sorting.newKey();
      for (int id = 0; id < numbers.length; id++) {
        key.clear();
        key.addLong(numbers[id]);
        sorter.add(key, payload(id), 0, payload(id).length);
      }

      assertThat(ids(sorter))
          .isEqualTo(
              IntStream.range(0, numbers.length)
                  .boxed()
                  .sorted(Comparator.comparingLong(id -> numbers[id]))
                  .toList());
    }
  }

  @Test
  void sortedInputsAreSeenAsRuns() throws IOException {
    Random random = new Random(1);
    List<Row> rows = new ArrayList<>();
    for (int run = 0; run < 5; run++) {
      IntStream.range(run * 100, run * 100 + 100)
          .mapToObj(id -> row(id, random))
          .sorted(ORDER)
          .forEach(rows::add);
    }

    try (Sorter sorter = filled(rows, 1 << 30, folder)) {
      assertThat(sorter.cameInRuns(5)).isTrue();
      assertThat(sorter.cameInRuns(4)).isFalse();
      assertThat(ids(sorter)).isEqualTo(rows.stream().sorted(ORDER).map(Row::id).toList());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noRowsGiveNone(boolean interleaved) throws IOException {
    try (Sorter sorter =
        new SortSettings(COLUMNS, interleaved, folder, 1 << 20, Spills.ENCRYPTED).newSorter()) {
      assertThat(ids(sorter)).isEmpty();
    }
  }

  @Test
  void folderThatCannotBeWrittenIsNamedWithItsFlag() throws IOException {
    Path file = Files.createFile(folder.resolve("a file"));

    assertThatThrownBy(() -> filled(List.of(row(0, new Random(1))), 1, file))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(file.toString())
        .hasMessageContaining("withSpillDir()");
  }

  @ParameterizedTest
  @ValueSource(ints = {56, 60, 64, 70})
  void anyValueOfEitherColumnLiesInAtMostAQuarterOfTheClusters(int clusters) throws IOException {
    int count = 100_000;
    SortSettings sorting =
        new SortSettings(COLUMNS.subList(1, 3), true, folder, 2 << 20, Spills.ENCRYPTED);
    long[][] points = new long[count][];
    Random random = new Random(clusters);
    List<Integer> ids;
    try (Sorter sorter = sorting.newSorter()) {
      BinaryKey key = sorting.newKey();
      for (int id = 0; id < count; id++) {
        points[id] =
            new long[] {
              (long) Math.exp(10 + 30 * random.nextDouble()), (1L << 50) + random.nextInt(count)
            };
        key.clear();
        LongStream.of(points[id]).forEach(key::addLong);
        byte[] bytes = payload(id);
        sorter.add(key, bytes, 0, bytes.length);
      }
      ids = ids(sorter);
    }

    assertThat(ids.stream().distinct().count()).isEqualTo(count);
    for (int column : List.of(0, 1)) {
      List<LongSummaryStatistics> bounds =
          IntStream.range(0, clusters)
              .mapToObj(i -> ids.subList(i * count / clusters, (i + 1) * count / clusters))
              .map(
                  cluster ->
                      cluster.stream().mapToLong(id -> points[id][column]).summaryStatistics())
              .toList();
      // The most ranges overlap where one of them starts.
      long most =
          bounds.stream()
              .mapToLong(
                  at ->
                      bounds.stream()
                          .filter(own -> own.getMin() <= at.getMin() && at.getMin() <= own.getMax())
                          .count())
              .max()
              .orElseThrow();
      assertThat(most).isLessThanOrEqualTo(clusters / 4);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void spilledRowsCannotBeReadFromTheDisk() throws IOException {
    byte[] row = "a patient's name".getBytes(ISO_8859_1);
    try (SpillFile spill = new SpillFile(folder, Spills.ENCRYPTED, SpillFile.BLOCK_BYTES)) {
      spill.add(row, row.length, row, 0, row.length);
      spill.endRun();

      assertThat(Files.readString(Folders.openFiles(folder).get(0), ISO_8859_1))
          .hasSizeGreaterThan(2 * row.length)
          .doesNotContain("patient");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @EnabledOnOs(OS.LINUX)
  void spillsArePrivateAndCheckedAndArePlainOnlyWhenAsked(boolean plain) throws IOException {
    byte[] row = "a patient's name".getBytes(ISO_8859_1);
    SortSettings usual = new SortSettings(COLUMNS, false, folder, 1, Spills.ENCRYPTED);
    try (Sorter sorter = usual.withSpills(plain ? Spills.PLAIN : Spills.ENCRYPTED).newSorter()) {
      sorter.add(usual.newKey(), row, 0, row.length);
      Path spill = Folders.openFiles(folder).get(0);
      assertThat(Files.readString(spill, ISO_8859_1).contains("patient")).isEqualTo(plain);
      assertThat(Files.getPosixFilePermissions(spill))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
      assertThat(sorter.sorted().next()).isTrue();

      byte[] stored = Files.readAllBytes(spill);
      stored[stored.length - 1] ^= 1;
      Files.write(spill, stored);

      assertThatThrownBy(() -> sorter.sorted().next())
          .hasMessageContaining("other bytes than were written");
    }
  }

  private static Row row(int id, Random random) {
    // Few different bytes, so that values tie, start one another, and hold zeros.
    byte[] a = new byte[random.nextInt(500) == 0 ? 40 : random.nextInt(4)];
    for (int i = 0; i < a.length; i++) {
      a[i] = (byte) (i < a.length - 3 ? 7 : random.nextInt(3) - 1);
    }
    BigInteger b =
        BigInteger.valueOf(random.nextInt(5) - 2L)
            .shiftLeft(List.of(0, 7, 8, 90).get(random.nextInt(4)))
            .subtract(BigInteger.valueOf(random.nextInt(2)));
    double c =
        List.of(Double.NaN, -Double.NaN, 0.0, -0.0, -1.5, 2.0, Double.NEGATIVE_INFINITY)
            .get(random.nextInt(7));
    return new Row(id, random.nextInt(9) == 0 ? null : a, random.nextInt(9) == 0 ? null : b, c);
  }

  /** Now and then larger than a page of memory and a block of the disk. */
  private static byte[] payload(int id) {
    byte[] bytes = new byte[Integer.BYTES + (id % 9973 == 5 ? 280_000 : id % 50)];
    Arrays.fill(bytes, (byte) id);
    return ByteBuffer.wrap(bytes).putInt(id).array();
  }

  private static Sorter filled(List<Row> rows, long memory, Path spill) throws IOException {
    SortSettings sorting = new SortSettings(COLUMNS, false, spill, memory, Spills.ENCRYPTED);
    Sorter sorter = sorting.newSorter();
    BinaryKey key = sorting.newKey();
    for (Row row : rows) {
      key.clear();
      Optional.ofNullable(row.a).ifPresentOrElse(key::addBytes, key::addNull);
      Optional.ofNullable(row.b).ifPresentOrElse(key::addNumber, key::addNull);
      key.addDouble(row.c);
      byte[] bytes = payload(row.id);
      sorter.add(key, bytes, 0, bytes.length);
    }
    return sorter;
  }

  private static List<Integer> ids(Sorter sorter) throws IOException {
    List<Integer> ids = new ArrayList<>();
    for (EntryCursor row = sorter.sorted(); row.next(); ) {
      ByteBuffer bytes = ByteBuffer.wrap(row.bytes(), row.rowStart(), row.rowLength());
      int id = bytes.getInt(row.rowStart());
      ids.add(bytes.equals(ByteBuffer.wrap(payload(id))) ? id : -1);
    }
    return ids;
  }

  @ParameterizedTest
  @CsvSource({
    "/lake/events, PLAIN",
    "file:///lake/events, PLAIN",
    "s3a://lake/events, ENCRYPTED",
    "hdfs:/lake/events, ENCRYPTED"
  })
  void onlyATableOnALocalDiskSpillsInTheClear(String location, Spills spills) {
    assertThat(Spills.forTable(location, false)).isEqualTo(spills);
    assertThat(Spills.forTable(location, true)).isEqualTo(Spills.ENCRYPTED);
  }
}
