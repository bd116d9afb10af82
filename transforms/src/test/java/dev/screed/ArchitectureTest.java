package dev.screed;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.screed.spi.PinnedTable;
import dev.screed.transforms.Compact;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.filefilter.NameFileFilter;
import org.apache.commons.io.filefilter.SuffixFileFilter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the arrows that docs/architecture.md draws. */
class ArchitectureTest {
  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .importUrl(Compact.class.getProtectionDomain().getCodeSource().getLocation())
          .that(resideInAPackage("dev.screed.."));

  private static final String VALUES = "table report error serde model config memory spi ";
  private static final String FOR_KINDS = VALUES + "io catalog sort columnar rewrite commit";

  /** By top-level package. Within one, {@link #noPackagesImportEachOther} holds. */
  private static final Map<String, String> MAY_IMPORT =
      Map.ofEntries(
          Map.entry("table", ""),
          Map.entry("serde", ""),
          Map.entry("report", "table"),
          Map.entry("error", "table"),
          Map.entry("model", "table report error serde"),
          Map.entry("config", "table error model"),
          Map.entry("memory", "error serde config"),
          Map.entry("spi", VALUES),
          Map.entry("io", VALUES),
          Map.entry("plan", "table report model config"),
          Map.entry("commit", VALUES),
          Map.entry("sort", VALUES),
          Map.entry("catalog", VALUES + "io"),
          Map.entry("columnar", VALUES + "io sort"),
          Map.entry("rewrite", VALUES + "io sort columnar"),
          Map.entry("iceberg", FOR_KINDS),
          Map.entry("paimon", FOR_KINDS),
          Map.entry("directory", FOR_KINDS),
          Map.entry("upkeep", VALUES + "io"),
          Map.entry("journal", VALUES + "io"),
          Map.entry("engine", VALUES + "io plan upkeep journal"),
          Map.entry("transforms", VALUES + "plan upkeep engine"));

  private static final int MOST_FILES_IN_A_PACKAGE = 26;

  @Test
  void everyPackageIsListed() {
    classes()
        .should()
        .resideInAnyPackage(patterns(String.join(" ", MAY_IMPORT.keySet())))
        .check(LIBRARY);
  }

  @Test
  void packagesImportOnlyAlongTheArrows() {
    MAY_IMPORT.forEach(
        (name, allowed) ->
            noClasses()
                .that()
                .resideInAnyPackage(patterns(name))
                .should()
                .dependOnClassesThat(
                    resideInAPackage("dev.screed..")
                        .and(not(resideInAnyPackage(patterns(name + " " + allowed)))))
                .check(LIBRARY));
  }

  @Test
  void noPackagesImportEachOther() {
    slices().matching("dev.screed.(**)").should().beFreeOfCycles().check(LIBRARY);
  }

  @Test
  void theApisPackagesHoldOnlyTheApi() {
    Set<String> api = Set.of("dev.screed.table", "dev.screed.report", "dev.screed.transforms");

    assertThat(
            LIBRARY.stream()
                .filter(type -> type.isTopLevelClass() && api.contains(type.getPackageName()))
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .containsExactlyInAnyOrder(
            "TableRef",
            "Mode",
            "Distribution",
            "DataFormat",
            "Refusal",
            "Outcome",
            "Reason",
            "RewritePath",
            "Labelled",
            "Report",
            "Status",
            "UpkeepOutcome",
            "Compact",
            "RunControl",
            "Progress",
            "ShardPlacement");
  }

  @ParameterizedTest
  @CsvSource({
    "org.apache.beam, transforms",
    "org.apache.iceberg, iceberg",
    "org.apache.paimon, paimon"
  })
  void eachLibraryIsUsedByOnePackage(String library, String owner) {
    noClasses()
        .that()
        .resideOutsideOfPackages(patterns(owner))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library + "..")
        .check(LIBRARY);
  }

  @Test
  void planningDoesNoInputOrOutput() {
    noClasses()
        .that()
        .resideInAPackage("dev.screed.plan")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.io..", "java.nio..", "org.apache..")
        .check(LIBRARY);
  }

  @Test
  void theKindOfATableIsAskedOnlyToOpenItAndToNameIt() {
    noClasses()
        .that()
        .resideInAnyPackage(patterns("plan engine transforms rewrite commit"))
        .and()
        .haveNameNotMatching(".*[.](TableKinds|TableOpening|FinishedTable)")
        .should()
        .callMethod(PinnedTable.class, "kind")
        .check(LIBRARY);
  }

  @Test
  void theLibrarySpeaksOfNoFlag() throws IOException {
    Pattern flag = Pattern.compile("(?<![-\\w^])--(?!version|set\\b|conf)[a-z]\\w+");
    for (Path file : javaFiles(Path.of("src/main"))) {
      assertThat(Files.readString(file)).as(file.toString()).doesNotContainPattern(flag);
    }
  }

  @Test
  void noClassNameOccursTwiceInTheRepository() throws IOException {
    assertThat(javaFiles(Path.of("..")).stream().map(file -> file.getFileName().toString()))
        .filteredOn(name -> !name.equals("package-info.java"))
        .contains("Compact.java", "Main.java")
        .doesNotHaveDuplicates();
  }

  @Test
  void everyPackageIsSmallAndSaysItsJob() throws IOException {
    Map<Path, Long> folders =
        javaFiles(Path.of("..")).stream()
            .filter(file -> file.toString().contains("src/main/java/dev/screed"))
            .collect(Collectors.groupingBy(Path::getParent, Collectors.counting()));

    assertThat(folders)
        .isNotEmpty()
        .allSatisfy(
            (folder, files) -> {
              assertThat(folder.resolve("package-info.java")).exists();
              assertThat(files - 1)
                  .as(folder.toString())
                  .isLessThanOrEqualTo(MOST_FILES_IN_A_PACKAGE);
            });
  }

  /** Leaves out what a build has made. */
  private static List<Path> javaFiles(Path root) throws IOException {
    return FileUtils.listFiles(
            root.toFile(),
            new SuffixFileFilter(".java"),
            new NameFileFilter("target", ".git").negate())
        .stream()
        .map(File::toPath)
        .toList();
  }

  private static String[] patterns(String names) {
    return Stream.of(names.split(" "))
        .map(name -> "dev.screed." + name + "..")
        .toArray(String[]::new);
  }
}
