package dev.screed.paimon.merge;

import static dev.screed.paimon.merge.TwinValues.oneOf;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions.MergeEngine;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/** Draws a primary-key table that Paimon accepts, and that the merge by columns should take. */
final class TwinDraw {
  /** What a compaction does besides merging. */
  enum Duty {
    NONE,
    LOOKUP_CHANGELOG("changelog-producer=lookup"),
    VECTORS("deletion-vectors.enabled=true"),
    FULL_CHANGELOG(
        "changelog-producer=full-compaction", "changelog-producer.compaction-interval=1000 d"),
    VECTORS_AND_CHANGELOG("deletion-vectors.enabled=true", "changelog-producer=lookup"),
    INPUT_CHANGELOG("changelog-producer=input"),
    FORCED_LOOKUP("force-lookup=true");

    @SuppressWarnings("ImmutableEnumChecker") // Made by List.of.
    private final List<String> options;

    Duty(String... options) {
      this.options = List.of(options);
    }

    boolean looksUp() {
      return this != NONE && this != FULL_CHANGELOG && this != INPUT_CHANGELOG;
    }
  }

  /**
   * A table to create.
   *
   * @param laterOptions are set once the table has files
   * @param retracts whether its writers send retractions
   */
  record Table(
      MergeEngine engine,
      Duty duty,
      List<TwinColumn> columns,
      List<String> key,
      List<String> partitionKey,
      Map<String, String> options,
      Map<String, String> laterOptions,
      boolean retracts,
      TwinValues values) {
    boolean folds() {
      return TwinDraw.folds(engine);
    }
  }

  /** A column that no option names, so that it can be changed. */
  static final String SPARE = "spare";

  private static final Set<String> RETRACTING =
      Set.of("sum", "last_value", "last_non_null_value", "collect", "merge_map");

  private final List<TwinColumn> columns = new ArrayList<>();
  private final Map<String, String> options = new TreeMap<>();
  private final Map<String, String> laterOptions = new TreeMap<>();
  private final Random random;
  private final MergeEngine engine;
  private final Duty duty;
  private final String levelZero;
  private final String changelogFormat;
  private final boolean retracts;
  private final TwinValues values;

  /** Any 28 seeds in a row have every engine with every duty that Paimon allows it. */
  TwinDraw(long seed, Random random) {
    this.random = random;
    this.engine = MergeEngine.values()[Math.floorMod(seed, MergeEngine.values().length)];
    Duty wanted = Duty.values()[Math.floorMod(seed, Duty.values().length)];
    this.duty =
        engine != MergeEngine.FIRST_ROW
            ? wanted
            : oneOf(random, Duty.FORCED_LOOKUP, Duty.LOOKUP_CHANGELOG, Duty.LOOKUP_CHANGELOG);
    this.levelZero = oneOf(random, "parquet", "parquet", "parquet", "avro", "avro", "orc");
    this.changelogFormat = oneOf(random, "parquet", "parquet", "parquet", "avro", "orc");
    this.retracts = !oneIn(3);
    // Paimon's ORC moves times in the last second before 1970.
    this.values =
        new TwinValues(
            uses("orc") || oneIn(2) ? 1_700_000_000 : 0,
            oneOf(random, "", "", "é", "customer-0000", "https://example.com/".repeat(4)));
  }

  Table table() {
    List<String> key = drawKey();
    List<String> partitionKey = oneIn(3) ? List.of("part") : List.of();
    for (String name : partitionKey) {
      add(name, DataTypes.INT().notNull(), (change, any) -> change.id() % 5 == 0 ? 1 : 0);
      key.add(random.nextInt(key.size() + 1), name);
    }
    List<TwinColumn> plain = new ArrayList<>();
    for (int count = random.nextInt(3, 8); count > 0; count--) {
      DataType type = valueType();
      boolean required = oneIn(5) && !folds(engine);
      plain.add(addAny("v" + count, required ? type.notNull() : type));
    }
    addAny(SPARE, DataTypes.INT());
    drawFiles();
    drawDuty(plain);
    drawEngine(plain);
    Collections.shuffle(columns, random);
    return new Table(
        engine, duty, columns, key, partitionKey, options, laterOptions, retracts, values);
  }

  /** The columns are the digits of the id, the first being the highest. */
  private List<String> drawKey() {
    List<String> key = new ArrayList<>();
    int count = oneOf(random, 1, 1, 2, 2, 3);
    int flag = count > 1 && oneIn(4) ? random.nextInt(count) : -1;
    int unit = 1;
    for (int place = count - 1; place >= 0; place--) {
      DataType type = place == flag ? DataTypes.BOOLEAN() : keyType();
      int base = place == 0 ? Integer.MAX_VALUE : place == flag ? 2 : oneOf(random, 3, 40, 900);
      int divisor = unit;
      int zero = place == flag ? 0 : oneOf(random, 0, 1, 400);
      if (flag == 0 && place == 1) {
        // A flag has too few values to be the highest digit, so the next column takes the rest.
        add("k1", type.notNull(), (change, any) -> values.ranked(type, change.id() / divisor));
        unit = 700;
      } else {
        add(
            "k" + place,
            type.notNull(),
            (change, any) -> values.ranked(type, change.id() / divisor % base - zero));
        unit = place == 0 ? unit : unit * base;
      }
      key.add(0, "k" + place);
    }
    return key;
  }

  private DataType keyType() {
    return oneOf(
        random,
        oneOf(random, DataTypes.INT(), DataTypes.SMALLINT()),
        DataTypes.BIGINT(),
        DataTypes.STRING(),
        DataTypes.STRING(),
        DataTypes.BYTES(),
        oneOf(random, DataTypes.DECIMAL(9, 2), DataTypes.DECIMAL(18, 4), DataTypes.DECIMAL(30, 6)),
        oneOf(random, DataTypes.DATE(), DataTypes.TIME(3)),
        timestamp(6));
  }

  private DataType timestamp(int finest) {
    int precision = random.nextInt(finest + 1);
    // Screed converts instants to and from ORC only if it is told the writers' time zone.
    return oneIn(3) && !uses("orc")
        ? DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(precision)
        : DataTypes.TIMESTAMP(precision);
  }

  private DataType flatType() {
    return oneOf(
        random,
        keyType(),
        keyType(),
        DataTypes.BIGINT(),
        DataTypes.DECIMAL(38, 10),
        oneOf(random, DataTypes.DOUBLE(), DataTypes.FLOAT()),
        oneOf(random, DataTypes.BOOLEAN(), DataTypes.TINYINT()),
        timestamp(uses("avro") ? 6 : 9));
  }

  private DataType valueType() {
    if (!oneIn(4)) {
      return flatType();
    }
    return oneOf(
        random,
        DataTypes.ARRAY(flatType()),
        DataTypes.MAP(DataTypes.STRING(), flatType()),
        DataTypes.ROW(flatType(), DataTypes.ARRAY(DataTypes.STRING())),
        DataTypes.ARRAY(DataTypes.ROW(DataTypes.INT(), flatType())));
  }

  private void drawFiles() {
    set("bucket=" + oneOf(random, 1, 1, 1, 2, 2, -1));
    set("num-levels=" + oneOf(random, 3, 5, 6));
    set("target-file-size=" + oneOf(random, "4kb", "16kb", "16kb", "64kb", "1mb"));
    set("parquet.page.row.count.limit=" + oneOf(random, 17, 100, 100, 450, 20_000));
    set("file.format.per.level=0:" + levelZero);
    set("changelog-file.format=" + changelogFormat);
    // A minor compaction then takes level 0 and no more than it must, whatever the files' sizes.
    set("num-sorted-run.compaction-trigger=100");
    set("compaction.force-up-level-0=true");
    set("compaction.size-ratio=-100");
    sometimes(3, "parquet.page.size=" + oneOf(random, 256, 1024));
    sometimes(3, "parquet.block.size=" + oneOf(random, 4096, 20_000));
    sometimes(4, "parquet.enable.dictionary=false");
    sometimes(5, "data-file.thin-mode=true");
    sometimes(6, "metadata.stats-mode=" + oneOf(random, "full", "counts", "truncate(2)"));
  }

  private void drawDuty(List<TwinColumn> plain) {
    duty.options.forEach(this::set);
    if (options.containsKey("deletion-vectors.enabled")) {
      sometimes(3, "deletion-vectors.bitmap64=true");
    }
    if (options.getOrDefault("changelog-producer", "").matches("lookup|full-compaction")) {
      if (sometimes(2, "changelog-producer.row-deduplicate=true")) {
        sometimes(2, "changelog-producer.row-deduplicate-ignore-fields=" + plain.get(0).name());
      }
      sometimes(5, "changelog-producer.ignore-delete=true");
      sometimes(5, "changelog-producer.ignore-update-before=true");
    }
  }

  private void drawEngine(List<TwinColumn> plain) {
    set("merge-engine=" + engine);
    if (engine != MergeEngine.FIRST_ROW && oneIn(2)) {
      set("sequence.field=" + addOrdering("seq", true));
      sometimes(3, "sequence.field.sort-order=descending");
    }
    if (sometimes(7, "record-level.expire-time=1 d")) {
      set("record-level.time-field=seen");
      add(
          "seen",
          DataTypes.INT(),
          (change, any) ->
              change.id() % 1000 < 200 && any.nextBoolean() ? 1000 : Integer.MAX_VALUE);
    }
    if (engine == MergeEngine.DEDUPLICATE && sometimes(5, "rowkind.field=op")) {
      add(
          "op",
          DataTypes.STRING(),
          (change, any) -> BinaryString.fromString(change.kind().shortString()));
    }
    switch (engine) {
      case DEDUPLICATE -> {
        if (oneIn(3)) {
          ignoreDeletes();
        }
      }
      case FIRST_ROW -> set("ignore-delete=" + retracts);
      case PARTIAL_UPDATE -> drawPartialUpdate(plain);
      case AGGREGATE -> {
        sometimes(4, "aggregation.remove-record-on-delete=true");
        sometimes(
            4, "fields.default-aggregate-function=" + (retracts ? "last_value" : "first_value"));
        plain.stream().filter(column -> !oneIn(5)).forEach(this::aggregate);
      }
    }
  }

  /**
   * Writers drop what they ignore, so only older files have retractions. Paimon's changelog and
   * lookup fail on a key that has nothing else.
   */
  private void ignoreDeletes() {
    boolean late = duty == Duty.NONE || duty == Duty.INPUT_CHANGELOG;
    (late && engine == MergeEngine.DEDUPLICATE ? laterOptions : options)
        .put("ignore-delete", "true");
  }

  private void drawPartialUpdate(List<TwinColumn> plain) {
    if (oneIn(3)) {
      if (retracts) {
        set(oneIn(2) ? "ignore-delete=true" : "partial-update.remove-record-on-delete=true");
      }
      sometimes(5, "fields.default-aggregate-function=last_non_null_value");
      return;
    }
    int groups = random.nextInt(1, 3);
    for (int group = 0; group < groups; group++) {
      List<TwinColumn> members = plain.subList(2 * group, Math.min(2 * group + 2, plain.size()));
      String ordering = addOrdering("g" + group, !mayFoldLoneRowsLate());
      options.put(
          "fields." + ordering + ".sequence-group",
          String.join(",", members.stream().map(TwinColumn::name).toList()));
      members.stream().filter(column -> oneIn(2)).forEach(this::aggregate);
      sometimes(4, "partial-update.remove-record-on-sequence-group=" + ordering.split(",", -1)[0]);
    }
  }

  /**
   * A lookup table's file can reach the top as it is, and its rows meet the merge function only if
   * a neighbour's rewrite takes it along. What the function would change of a lone row then depends
   * on where files end, which no two writers agree on.
   */
  private boolean mayFoldLoneRowsLate() {
    return duty.looksUp() && levelZero.equals("parquet");
  }

  /** One or two columns of few values, so that ties are common. Returns their names. */
  private String addOrdering(String stem, boolean withNulls) {
    List<String> names = oneIn(3) ? List.of(stem + "a", stem + "b") : List.of(stem);
    for (String name : names) {
      DataType type = oneIn(4) ? flatType() : keyType();
      boolean nulls = withNulls && oneIn(2);
      add(
          name,
          type,
          (change, any) ->
              nulls && any.nextInt(4) == 0 ? null : values.ranked(type, any.nextInt(-2, 3)));
    }
    return String.join(",", names);
  }

  private void aggregate(TwinColumn column) {
    String field = "fields." + column.name();
    String function = functionFor(column.type());
    if (retracts && (!RETRACTING.contains(function) || oneIn(4))) {
      if (options.containsKey("aggregation.remove-record-on-delete")) {
        // Paimon does not take the two options together.
        return;
      }
      set(field + ".ignore-retract=true");
    }
    set(field + ".aggregate-function=" + function);
    if (function.equals("collect") && !mayFoldLoneRowsLate() && hasPlainEquality(column.type())) {
      sometimes(2, field + ".distinct=true");
    }
  }

  /** Paimon keeps distinct elements in a hash set, in which bytes have no fixed place. */
  private static boolean hasPlainEquality(DataType array) {
    return Stream.of("BYTES", "ROW").noneMatch(array.toString()::contains);
  }

  private String functionFor(DataType type) {
    String anyType =
        oneOf(random, "last_value", "last_non_null_value", "first_value", "first_non_null_value");
    DataTypeRoot root = type.getTypeRoot();
    return switch (root) {
      case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL ->
          oneOf(random, "sum", "sum", "max", "min", anyType);
      case FLOAT, DOUBLE -> oneOf(random, "sum", "sum", "product", "max", "min");
      case BOOLEAN -> oneOf(random, "bool_and", "bool_or", anyType);
      case VARCHAR -> oneOf(random, "listagg", "max", "min", anyType);
      case ARRAY -> oneOf(random, "collect", anyType);
      case MAP -> oneOf(random, "merge_map", anyType);
      case ROW -> anyType;
      default -> oneOf(random, "max", "min", anyType);
    };
  }

  private TwinColumn addAny(String name, DataType type) {
    // Under deduplicate, a delete may bring only its key, whatever the other columns require.
    boolean mayLack = type.isNullable() || engine == MergeEngine.DEDUPLICATE;
    return add(
        name,
        type,
        (change, any) ->
            mayLack && change.kind() == RowKind.DELETE && change.version() == 0
                ? null
                : values.any(type, any));
  }

  private TwinColumn add(String name, DataType type, TwinColumn.Source source) {
    TwinColumn column = new TwinColumn(name, type, source);
    columns.add(column);
    return column;
  }

  private static boolean folds(MergeEngine engine) {
    return engine == MergeEngine.PARTIAL_UPDATE || engine == MergeEngine.AGGREGATE;
  }

  private boolean uses(String format) {
    return levelZero.equals(format) || changelogFormat.equals(format);
  }

  private void set(String option) {
    String[] keyAndValue = option.split("=", 2);
    options.put(keyAndValue[0], keyAndValue[1]);
  }

  private boolean sometimes(int oneIn, String option) {
    boolean chosen = oneIn(oneIn);
    if (chosen) {
      set(option);
    }
    return chosen;
  }

  private boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }
}
