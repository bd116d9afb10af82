package dev.screed.pipeline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;

/** Writes the Dataflow template's {@code metadata.json} from the flags. The build runs it. */
public final class TemplateMetadata {
  private TemplateMetadata() {}

  public static void main(String[] args) throws IOException {
    FileUtils.write(new File(args[0]), json(), UTF_8);
  }

  static String json() {
    String purpose = "Compacts Apache Iceberg tables, Apache Paimon tables and plain directories.";
    ObjectNode template = JsonNodeFactory.instance.objectNode();
    template.put("name", "Screed").put("description", purpose).put("streaming", false);
    for (Flags.Group group : Flags.GROUPS) {
      for (Flag<?> flag : group.flags()) {
        if (isOffered(flag)) {
          describe(
              flag, template.withArray("parameters").addObject().put("groupName", group.title()));
        }
      }
    }
    return template.toPrettyString() + "\n";
  }

  /** A template has no terminal, and its launcher neither waits nor shares its disk. */
  static boolean isOffered(Flag<?> flag) {
    return !List.of(Flags.DEMO, Flags.EVERY, Flags.METRICS, Flags.QUIET, Flags.HELP, Flags.VERSION)
        .contains(flag);
  }

  /** Defaults are told and not filled in, since a value that is given beats the table's own. */
  private static void describe(Flag<?> flag, ObjectNode field) {
    FlagValue.Kind kind = flag.value().kind();
    String words = flag.word().replaceAll("(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
    String list = kind == FlagValue.Kind.LIST ? " A comma-separated list." : "";
    String byDefault = flag.byDefault().map(text -> " Default: " + text + ".").orElse("");
    field.put("name", flag.word()).put("label", StringUtils.capitalize(words));
    field.put("helpText", flag.meaning() + "." + list + byDefault);
    field.put("isOptional", !flag.equals(Flags.TABLE));
    switch (kind) {
      case SWITCH -> field.put("paramType", "BOOLEAN").putArray("regexes").add("^(true|false)?$");
      case NUMBER -> field.put("paramType", "NUMBER").putArray("regexes").add("^([1-9][0-9]*)?$");
      case CHOICE -> field.put("paramType", "ENUM");
      // A location may be on any store, and there are no types for sizes and times.
      case LIST, TEXT -> field.put("paramType", "TEXT");
      case QUANTITY ->
          field.put("paramType", "TEXT").putArray("regexes").add("^([0-9][0-9. A-Za-z]*)?$");
    }
    for (String choice : flag.value().choices()) {
      field.withArray("enumOptions").addObject().put("value", choice).put("label", choice);
    }
  }
}
