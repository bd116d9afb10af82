package dev.screed.columnar.orc.copy;

import dev.screed.io.ReadBuffer;
import dev.screed.model.FilePart;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcUtils;
import org.apache.orc.TypeDescription;

/** The stripes of an ORC file that was written as the output will be. */
public final class OrcStripes {
  private final ReadBuffer buffer;
  private final Chunks chunks;
  private final int chunkBytes;
  private final OrcProto.Footer footer;

  public OrcStripes(ReadBuffer buffer, OrcLayout layout, Chunks chunks) throws IOException {
    this.buffer = buffer;
    this.chunks = chunks;
    long last = buffer.fileLength() - 1;
    int length = load(last, 1).get() & 0xFF;
    ByteBuffer ending = load(last - length, length);
    OrcProto.PostScript script =
        Unspliceable.ifFailing(() -> OrcProto.PostScript.parseFrom(ending));
    Unspliceable.unless(
        script.getMagic().equals(OrcFile.MAGIC)
            && script.getVersionList().equals(OrcLayout.VERSION),
        "it has another version of ORC");
    Unspliceable.unless(script.getCompression() == layout.storedCodec(), "it has another codec");
    this.chunkBytes = (int) Math.min(script.getCompressionBlockSize(), 1 << 23);
    ByteBuffer stored = load(last - length - script.getFooterLength(), script.getFooterLength());
    this.footer = Unspliceable.ifFailing(() -> OrcProto.Footer.parseFrom(plain(stored)));
    // Other writers store times before 1970 in ways of their own.
    Unspliceable.unless(
        footer.hasWriter() && footer.getWriter() == OrcFile.WriterImplementation.ORC_JAVA.getId(),
        "another writer than ORC's Java one wrote it");
    Unspliceable.unless(!footer.hasEncryption(), "it has encrypted columns");
    Unspliceable.unless(footer.getCalendar() == layout.calendar(), "it has another calendar");
    Unspliceable.unless(
        Unspliceable.ifFailing(this::schema).equals(layout.schema()), "it has another schema");
  }

  /** Those that start within the part. */
  public List<OrcProto.StripeInformation> stripesOf(FilePart part) {
    return footer.getStripesList().stream()
        .filter(stripe -> stripe.getOffset() >= part.start() && stripe.getOffset() < part.end())
        .filter(stripe -> stripe.getNumberOfRows() > 0)
        .toList();
  }

  /** Valid until the next is read. */
  public InputStripe read(OrcProto.StripeInformation stripe) throws IOException {
    long streamBytes = stripe.getIndexLength() + stripe.getDataLength();
    ByteBuffer all = load(stripe.getOffset(), streamBytes + stripe.getFooterLength());
    return Unspliceable.ifFailing(
        () -> {
          ByteBuffer streams = all.slice(0, (int) streamBytes);
          OrcProto.StripeFooter own =
              OrcProto.StripeFooter.parseFrom(plain(all.position(streams.limit()).slice()));
          return new InputStripe(stripe, own, streams, chunkBytes, chunks);
        });
  }

  private TypeDescription schema() throws IOException {
    OrcUtils.isValidTypeTree(footer.getTypesList(), 0);
    return OrcUtils.convertTypeFromProtobuf(footer.getTypesList(), 0);
  }

  private byte[] plain(ByteBuffer stored) throws IOException {
    StreamInput input = new StreamInput(stored, chunkBytes, chunks, null);
    byte[] all = input.readAll();
    input.close();
    return all;
  }

  private ByteBuffer load(long position, long count) throws IOException {
    Unspliceable.unless(
        position >= 0 && count >= 0 && count <= Math.min(buffer.fileLength() - position, 1 << 30),
        "it ends too early");
    int at = buffer.load(position, count);
    return ByteBuffer.wrap(buffer.bytes()).slice(at, (int) count);
  }
}
