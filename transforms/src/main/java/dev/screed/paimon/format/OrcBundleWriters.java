package dev.screed.paimon.format;

import java.io.IOException;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.format.BundleFormatWriter;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FormatWriter;
import org.apache.paimon.format.FormatWriterFactory;
import org.apache.paimon.format.orc.OrcFileFormat;
import org.apache.paimon.format.orc.OrcWriterFactory;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.io.BundleRecords;
import org.apache.paimon.options.Options;
import org.apache.paimon.types.RowType;

/** Paimon's ORC writer, which also takes a whole batch of Paimon's ORC reader at once. */
public record OrcBundleWriters(CoreOptions options, RowType type) implements FormatWriterFactory {
  @Override
  public FormatWriter create(PositionOutputStream out, String compression) throws IOException {
    Properties properties = ((OrcFileFormat) FileFormat.fileFormat(options)).orcProperties();
    Configuration configuration = new Configuration(false);
    properties
        .stringPropertyNames()
        .forEach(key -> configuration.set(key, properties.getProperty(key)));
    Options all = options.toConfiguration();
    boolean legacyInstants = LegacyOrcInstants.areUsed(all);
    BorrowingVectorizer vectorizer =
        new BorrowingVectorizer((RowType) OrcFileFormat.refineDataType(type), legacyInstants);
    FormatWriter writer =
        new OrcWriterFactory(
                vectorizer,
                properties,
                configuration,
                all.get(CoreOptions.WRITE_BATCH_SIZE),
                all.get(CoreOptions.WRITE_BATCH_MEMORY),
                legacyInstants)
            .create(out, compression);
    return new BundleFormatWriter() {
      @Override
      public void writeBundle(BundleRecords bundle) throws IOException {
        vectorizer.write(bundle, writer);
      }

      @Override
      public void addElement(InternalRow row) throws IOException {
        writer.addElement(row);
      }

      @Override
      public boolean reachTargetSize(boolean suggestedCheck, long bytes) throws IOException {
        return writer.reachTargetSize(suggestedCheck, bytes);
      }

      @Override
      public void close() throws IOException {
        writer.close();
      }
    };
  }
}
