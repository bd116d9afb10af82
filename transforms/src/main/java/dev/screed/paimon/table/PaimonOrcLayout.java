package dev.screed.paimon.table;

import dev.screed.columnar.orc.copy.OrcLayout;
import dev.screed.memory.MemoryBudget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcUtils;
import org.apache.orc.TypeDescription;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.OrcOptions;
import org.apache.paimon.format.orc.OrcFileFormat;
import org.apache.paimon.format.orc.OrcTypeUtil;
import org.apache.paimon.types.RowType;

/** What Paimon's own ORC writer makes of a table's options. */
public final class PaimonOrcLayout {
  private static final String CODEC = OrcConf.COMPRESS.getAttribute();
  private static final String STRIPE_SIZE = OrcConf.STRIPE_SIZE.getAttribute();
  private static final String LEVEL = "orc.compression.zstd.level";
  private static final Set<String> HONOURED =
      Set.of(CODEC, STRIPE_SIZE, LEVEL, OrcOptions.ORC_TIMESTAMP_LTZ_LEGACY_TYPE.key());

  private PaimonOrcLayout() {}

  /** Empty if any other of ORC's settings is given. */
  public static Optional<OrcLayout> of(PaimonTableView view, MemoryBudget memory)
      throws IOException {
    Properties properties = ((OrcFileFormat) FileFormat.fileFormat(view.options())).orcProperties();
    if (!HONOURED.containsAll(properties.stringPropertyNames())) {
      return Optional.empty();
    }
    String stripeBytes =
        properties.getProperty(STRIPE_SIZE, OrcConf.STRIPE_SIZE.getDefaultValue().toString());
    return Optional.of(
        new OrcLayout(
            schemaOf(view.writeType()),
            OrcLayout.codecNamed(properties.getProperty(CODEC, view.options().fileCompression())),
            Integer.parseInt(properties.getProperty(LEVEL)),
            memory.rowGroupBytes(Long.parseLong(stripeBytes)),
            TimeZone.getDefault(),
            /* proleptic= */ false,
            Map.of()));
  }

  /** Paimon has its own copy of ORC's classes, so the types cross over as a footer holds them. */
  private static TypeDescription schemaOf(RowType type) throws IOException {
    var own = OrcTypeUtil.convertToOrcSchema((RowType) OrcFileFormat.refineDataType(type));
    List<OrcProto.Type> types = new ArrayList<>();
    for (var stored : org.apache.paimon.shade.org.apache.orc.OrcUtils.getOrcTypes(own)) {
      types.add(OrcProto.Type.parseFrom(stored.toByteArray()));
    }
    return OrcUtils.convertTypeFromProtobuf(types, 0);
  }
}
