package dev.screed.pipeline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds {@code metadata.json} to the flags, and to Google's rules for Flex Templates. */
class TemplateMetadataTest {
  private final JsonNode template;
  private final List<JsonNode> parameters = new ArrayList<>();

  TemplateMetadataTest() throws IOException {
    template = new ObjectMapper().readTree(TemplateMetadata.json());
    template.get("parameters").forEach(parameters::add);
  }

  @Test
  void everyFlagThatNeedsNoTerminalIsAParameterAndOnlyTheTableIsRequired() {
    assertThat(parameters)
        .extracting(parameter -> "--" + parameter.get("name").asText())
        .containsExactlyElementsOf(
            Flags.ALL.stream().filter(TemplateMetadata::isOffered).map(Flag::toString).toList())
        .doesNotContain(
            "--demo",
            "--every",
            "--metrics",
            "--quiet",
            "--help",
            "--runner",
            "--project",
            "--jobName",
            "--templateLocation",
            "--region");
    assertThat(parameters)
        .filteredOn(parameter -> !parameter.path("isOptional").asBoolean())
        .extracting(parameter -> parameter.get("name").asText())
        .containsExactly("table");
  }

  @Test
  void fieldsAreThoseThatGoogleDocuments() {
    assertThat(template.fieldNames())
        .toIterable()
        .containsOnly("name", "description", "streaming", "parameters");
    assertThat(template.get("name").asText()).isNotBlank();
    assertThat(template.get("streaming").asBoolean(true)).isFalse();
    for (JsonNode parameter : parameters) {
      assertThat(parameter.fieldNames())
          .toIterable()
          .isSubsetOf(
              "name",
              "label",
              "helpText",
              "groupName",
              "isOptional",
              "paramType",
              "regexes",
              "enumOptions");
      assertThat(Stream.of("name", "label", "helpText"))
          .allMatch(field -> !parameter.path(field).asText().isBlank());
      String type = parameter.get("paramType").asText();
      assertThat(type).isIn("TEXT", "BOOLEAN", "NUMBER", "ENUM");
      assertThat(parameter.has("enumOptions")).isEqualTo(type.equals("ENUM"));
      assertThat(parameter.path("regexes"))
          .hasSizeLessThan(2)
          .allSatisfy(
              regex ->
                  assertThat(regex.asText())
                      .startsWith("^")
                      .endsWith("$")
                      .doesNotContain("\\", "(?"));
    }
  }

  @Test
  void whatTheFormOffersAndAcceptsTheProgramAccepts() {
    for (JsonNode parameter : parameters) {
      Flag<?> flag = Flags.in("--" + parameter.get("name").asText()).orElseThrow();
      List<String> values =
          switch (flag.value().kind()) {
            case SWITCH -> List.of("true", "false", "");
            case NUMBER -> List.of("1", "100", "");
            case QUANTITY ->
                flag.value().equals(FlagValue.SIZE)
                    ? List.of("512MB", "1.5 GB", "")
                    : List.of("90m", "2 days", "");
            case CHOICE -> parameter.get("enumOptions").findValuesAsText("value");
            case LIST, TEXT -> List.of("");
          };
      for (String value : values) {
        parameter.path("regexes").forEach(regex -> assertThat(value).matches(regex.asText()));
        List<String> words = new ArrayList<>(List.of(flag + "=" + value, "--templateLocation=job"));
        if (flag.equals(Flags.MAX_COMMITS)) {
          words.add("--partialProgress");
        }
        assertThat(TransformSetup.settings(new Arguments(words))).isNotNull();
      }
      parameter.path("regexes").forEach(regex -> assertThat("many").doesNotMatch(regex.asText()));
    }
  }
}
