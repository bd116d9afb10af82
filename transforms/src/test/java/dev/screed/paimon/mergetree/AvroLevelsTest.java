package dev.screed.paimon.mergetree;

import static dev.screed.paimon.PaimonTable.VECTORS;
import static dev.screed.paimon.PaimonTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.screed.config.Settings;
import dev.screed.contract.TableFixture;
import dev.screed.engine.TableKinds;
import dev.screed.paimon.PaimonTable;
import dev.screed.paimon.PaimonTable.Kind;
import dev.screed.table.DataFormat;
import dev.screed.table.Mode;
import java.nio.file.Path;
import java.util.List;
import org.apache.paimon.manifest.ManifestEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that ingest Avro, which Paimon's own compaction often moves without converting. */
class AvroLevelsTest {
  private static final String AVRO_AT_LEVEL_0 = "file.format.per.level=0:avro";

  @TempDir Path folder;

  private static Settings.Builder converting(Mode mode) {
    return Settings.builder().mode(mode).rewriteAllAvro(true);
  }

  @ParameterizedTest
  @EnumSource
  void overlappingFilesBecomeParquet(Mode mode) throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, AVRO_AT_LEVEL_0);
    table.append("a", 10);
    table.write(row("a", 3L, 3L, "again"));

    table.screedKeepingRows(converting(mode));

    assertThat(table.formats()).containsExactly(DataFormat.PARQUET);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "changelog-producer=full-compaction", "changelog-producer=lookup", VECTORS})
  void loneFileAtLevelZeroBecomesParquet(String option) throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, AVRO_AT_LEVEL_0, option);
    table.append("a", 10);

    table.screedKeepingRows(converting(Mode.FULL));

    assertThat(table.formats()).containsExactly(DataFormat.PARQUET);
    assertThat(table.latest().changelogRecordCount())
        .isEqualTo(option.startsWith("changelog") ? Long.valueOf(10) : null);
  }

  @ParameterizedTest
  @EnumSource
  void largeFilesThatDoNotOverlapBecomeParquet(Mode mode) throws Exception {
    PaimonTable table =
        PaimonTable.create(folder, Kind.FIXED_KEY, AVRO_AT_LEVEL_0, "target-file-size=4kb");
    table.append("a", 200);
    table.append("a", 200);
    assertThat(table.liveFiles()).allMatch(file -> file.bytes() > 4096);

    table.screedKeepingRows(converting(mode));

    assertThat(table.formats()).containsOnly(DataFormat.PARQUET);
  }

  @ParameterizedTest
  @EnumSource
  void fileAlreadyAtTheTopLevelIsConvertedAloneAndWithNoChangelog(Mode mode) throws Exception {
    PaimonTable table =
        PaimonTable.create(
            folder,
            Kind.FIXED_KEY,
            AVRO_AT_LEVEL_0,
            "changelog-producer=full-compaction",
            "target-file-size=4kb");
    table.append("a", 200);
    PaimonTable.write(table.load("file.format.per.level=0:parquet"), table.newRows("a", 200));
    PaimonTable.write(table.load("file.format.per.level=0:parquet"), table.newRows("b", 200));
    table.compactWithPaimon(Mode.FULL);
    assertThat(table.entries()).allMatch(entry -> entry.level() == 5);
    List<TableFixture.Stored> healthy =
        table.liveFiles().stream().filter(file -> file.format() == DataFormat.PARQUET).toList();
    assertThat(healthy).hasSize(2);

    table.screedKeepingRows(converting(mode));

    assertThat(table.formats()).containsOnly(DataFormat.PARQUET);
    assertThat(table.liveFiles()).containsAll(healthy);
    assertThat(table.latest().changelogManifestList()).isNull();
  }

  @Test
  void minorMergeDoesNotEndOnALevelThatIsAvro() throws Exception {
    PaimonTable table =
        PaimonTable.create(folder, Kind.FIXED_KEY, "file.format.per.level=0:avro,4:avro");
    table.append("a", 500);
    table.screed(converting(Mode.FULL));
    table.append("a", 5);

    table.screedKeepingRows(converting(Mode.MINOR));

    assertThat(table.entries()).extracting(ManifestEntry::level).containsExactlyInAnyOrder(4, 5);
    assertThat(table.formats()).containsOnly(DataFormat.PARQUET);
  }

  @Test
  void withoutTheSettingALoneFileOnlyChangesLevel() throws Exception {
    PaimonTable table = PaimonTable.create(folder, Kind.FIXED_KEY, AVRO_AT_LEVEL_0);
    table.append("a", 10);
    List<TableFixture.Stored> before = table.liveFiles();

    table.screedKeepingRows(table.settings());

    assertThat(table.liveFiles()).isEqualTo(before);
    assertThat(table.entries().get(0).level()).isEqualTo(5);
  }

  @ParameterizedTest
  @EnumSource(names = {"UNAWARE", "BUCKETED", "FIXED_KEY"})
  void avroTableStaysAvroWithAWarningUntilAnOutputFormatIsGiven(Kind kind) throws Exception {
    PaimonTable table = PaimonTable.create(folder, kind, "file.format=avro");
    table.append("a", 10);
    table.append("a", 10);

    assertThat(TableKinds.pin(0, table.ref(), converting(Mode.FULL).build()).pin().warnings())
        .anyMatch(warning -> warning.contains("withOutputFormat(parquet)"));
    table.screedKeepingRows(converting(Mode.FULL).compression("gzip"));
    assertThat(table.formats()).containsExactly(DataFormat.AVRO);

    table.screedKeepingRows(converting(Mode.MINOR).outputFormat(DataFormat.ORC));
    assertThat(table.formats()).containsExactly(DataFormat.ORC);
  }
}
