package dev.screed.columnar.parquet.write;

import dev.screed.columnar.bind.ColumnSink;
import dev.screed.columnar.parquet.ColumnWorkspace;
import dev.screed.columnar.parquet.PageBuffers;
import dev.screed.columnar.parquet.PageSummary;
import dev.screed.columnar.parquet.ParquetLayout;
import dev.screed.columnar.parquet.RunLengthHybrid;
import dev.screed.columnar.parquet.StoredPage;
import dev.screed.columnar.vector.ColumnBatch;
import dev.screed.columnar.vector.ColumnLevels;
import dev.screed.columnar.vector.ColumnValues;
import dev.screed.columnar.vector.DictionaryBuilder;
import dev.screed.columnar.vector.DictionaryIds;
import dev.screed.columnar.vector.InputDictionary;
import dev.screed.memory.ByteArrays;
import dev.screed.memory.ByteSink;
import java.io.IOException;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Writes one column of one row group after another. Like parquet-java it starts each chunk with a
 * dictionary, and gives that up for good if the first page gains nothing by it or if it outgrows
 * its limit. Only after that can input pages be copied, so dictionary pages always come first.
 */
public final class ChunkWriter implements ColumnSink {
  private final ColumnDescriptor column;
  private final ParquetLayout layout;
  private final ParquetProperties properties;
  private final PageLimits limits;
  private final PageEncoder encoder;
  private final PageBuffers buffers;
  private final boolean countsNaNs;

  // The page that is being filled: values, or ids while there is a dictionary.
  private final ColumnLevels levels;
  private final ColumnValues values;
  private int[] ids = new int[0];
  private int idCount;
  private int pageRows;
  private long pageBytes;

  private OutputChunk chunk;
  private @Nullable DictionaryBuilder dictionary;

  /** How many of the dictionary's entries the finished pages may use. */
  private int entriesInUse;

  private @Nullable StoredPage dictionaryPage;
  private @Nullable BloomFilter bloom;

  // Stored bytes per plain byte, as last seen, for judging what is not compressed yet.
  private double pageRatio = 1;
  private double dictionaryRatio = 1;

  ChunkWriter(
      ColumnDescriptor column, ParquetLayout layout, PageLimits limits, ColumnWorkspace workspace) {
    this.column = column;
    this.layout = layout;
    this.properties = layout.properties();
    this.limits = limits;
    this.buffers = workspace.buffers;
    this.encoder = new PageEncoder(column, layout, workspace);
    this.countsNaNs = Statistics.createStats(column.getPrimitiveType()).isNanCountSet();
    this.levels = new ColumnLevels(column);
    this.values = ColumnValues.of(column.getPrimitiveType());
    this.chunk = new OutputChunk(column, layout, buffers);
    startChunk();
  }

  @Override
  public ColumnDescriptor column() {
    return column;
  }

  @Override
  public void write(ColumnBatch batch, int rows) throws IOException {
    for (int left = rows; left > 0; ) {
      int step = Math.min(left, limits.rows() - pageRows);
      long room = limits.bytes() - pageBytes;
      if (step * batch.bytesPerRow() > room) {
        step = Math.min(step, 1 + (int) (room / batch.bytesPerRow()));
      }
      batch.take(step);
      append(batch);
      left -= step;
      pageRows += step;
      if (dictionary != null && dictionary.entries().plainBytes() > limits.dictionaryBytes()) {
        dropDictionary(dictionary);
      }
      if (pageRows >= limits.rows() || pageBytes >= limits.bytes()) {
        finishPage();
      }
    }
  }

  /** Whether a page has the right shape to be copied, and is large enough to be worth keeping. */
  @Override
  public boolean mayCopy(StoredPage page) {
    boolean tiny =
        page.entries() < limits.rows() / 4
            && page.header().uncompressed_page_size < limits.bytes() / 16;
    return !tiny
        && !isOverALoweredLimit(page)
        && encoder.matches(page)
        && (dictionary == null || (chunk.isEmpty() && pageRows == 0));
  }

  /** Under the default limits, the larger pages of other writers are copied all the same. */
  private boolean isOverALoweredLimit(StoredPage page) {
    int rows = properties.getPageRowCountLimit();
    int bytes = properties.getPageSizeThreshold();
    return (rows < ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT
            && column.getMaxRepetitionLevel() == 0
            && page.entries() > 2 * rows)
        || (bytes < ParquetProperties.DEFAULT_PAGE_SIZE
            && page.entries() > properties.getMinRowCountForPageSizeCheck()
            && page.header().uncompressed_page_size > 2 * bytes);
  }

  @Override
  public boolean needsValues() {
    return dictionary != null || bloom != null;
  }

  /** Copies a page that {@link #mayCopy} allows, unless it would be smaller with a dictionary. */
  @Override
  public boolean copy(StoredPage page, PageSummary summary, ColumnValues pageValues)
      throws IOException {
    if (dictionary != null) {
      DictionaryBuilder trial = values.newDictionary();
      int count = Math.min(pageValues.size(), limits.rows());
      ids = ByteArrays.withRoom(ids, count);
      trial.encode(pageValues, 0, count, ids, 0);
      if (gains(trial, count, trial.entries().plainBytes(ids, 0, count))) {
        return false;
      }
      dropDictionary(dictionary);
    }
    finishPage();
    if (bloom != null) {
      pageValues.addTo(bloom);
    }
    chunk.add(page, summary);
    pageRatio = (double) page.length() / Math.max(1, page.header().uncompressed_page_size);
    return true;
  }

  /** An estimate of the chunk's size in the file, exact after {@link #settle}. */
  long bufferedBytes() {
    long dictionaryBytes =
        dictionary != null
            ? (long) (dictionary.entries().plainBytes() * dictionaryRatio)
            : dictionaryPage == null ? 0 : dictionaryPage.length();
    // A bloom filter's size does not depend on the rows, and is left out.
    return chunk.bytes() + dictionaryBytes + (long) (pageBytes * pageRatio);
  }

  /** Compresses all that is pending. */
  void settle() throws IOException {
    finishPage();
    if (dictionary != null) {
      storeDictionary(dictionary);
    }
  }

  /** Writes the chunk as this column or as a twin of it, and keeps it until {@link #startChunk}. */
  WrittenParquetFile.Column writeTo(ParquetFileWriter file, ColumnDescriptor as)
      throws IOException {
    settle();
    if (dictionary != null && layout.bloomsDictionaries()) {
      bloom = BloomFilters.of(dictionary.entries(), column, properties);
    }
    return chunk.writeTo(
        file, as, dictionaryPage, properties.isBloomFilterEnabled(as) ? bloom : null);
  }

  void startChunk() {
    chunk = new OutputChunk(column, layout, buffers);
    PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
    boolean hasDictionaries =
        type != PrimitiveTypeName.BOOLEAN
            && (layout.writesV2Pages() || type != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY);
    dictionary =
        hasDictionaries && properties.isDictionaryEnabled(column) ? values.newDictionary() : null;
    bloom = dictionary == null ? BloomFilters.create(column, properties) : null;
    dictionaryPage = null;
    entriesInUse = 0;
  }

  private void append(ColumnBatch batch) {
    levels.append(batch.levels(), batch.entryStart(), batch.entryEnd());
    int from = batch.valueStart();
    int to = batch.valueEnd();
    InputDictionary source = batch.dictionary();
    if (dictionary == null) {
      batch.appendValuesTo(values);
      pageBytes = values.plainBytes();
      return;
    }
    ids = ByteArrays.withRoom(ids, idCount + to - from);
    if (source == null) {
      dictionary.encode(batch.values(), from, to, ids, idCount);
    } else {
      source.remap(batch.ids(), from, to, dictionary, ids, idCount);
    }
    // Counted as plain, so that a page is not too large if the dictionary is dropped.
    pageBytes += dictionary.entries().plainBytes(ids, idCount, idCount + to - from);
    idCount += to - from;
  }

  private void finishPage() throws IOException {
    if (pageRows == 0) {
      return;
    }
    if (dictionary != null && chunk.isEmpty() && !gains(dictionary, idCount, pageBytes)) {
      dropDictionary(dictionary);
    }
    int present = dictionary == null ? values.size() : idCount;
    StoredPage page;
    if (dictionary == null) {
      page = encoder.ofValues(levels, values);
      if (bloom != null) {
        values.addTo(bloom);
      }
    } else {
      entriesInUse = dictionary.entries().size();
      page = encoder.ofIds(levels, ids, idCount, entriesInUse);
      int needed = countsNaNs ? idCount : DictionaryIds.keepDistinct(ids, idCount, entriesInUse);
      values.gather(dictionary.entries(), ids, 0, needed);
    }
    chunk.add(page, PageSummary.of(column.getPrimitiveType(), levels, present, values, pageBytes));
    pageRatio = pageBytes == 0 ? pageRatio : Math.min(1, (double) page.length() / pageBytes);
    levels.clear();
    values.truncate(0);
    idCount = 0;
    pageRows = 0;
    pageBytes = 0;
  }

  /** Whether the first {@code count} ids and their dictionary are smaller than the plain values. */
  private boolean gains(DictionaryBuilder candidate, int count, long plainBytes) {
    ByteSink encoded = new ByteSink();
    RunLengthHybrid.encode(
        ids, count, RunLengthHybrid.widthOf(candidate.entries().size() - 1), encoded);
    return 1L + encoded.size() + candidate.entries().plainBytes() < plainBytes;
  }

  private void dropDictionary(DictionaryBuilder dropped) throws IOException {
    values.gather(dropped.entries(), ids, 0, idCount);
    idCount = 0;
    dropped.entries().truncate(entriesInUse);
    storeDictionary(dropped);
    dictionary = null;
    pageRatio = chunk.isEmpty() ? pageRatio : dictionaryRatio;
    // A chunk that is all dictionary needs no bloom filter, so it starts only now.
    bloom = BloomFilters.create(column, properties);
    if (bloom != null) {
      dropped.entries().addTo(bloom);
    }
  }

  private void storeDictionary(DictionaryBuilder from) throws IOException {
    ColumnValues entries = from.entries();
    boolean current =
        dictionaryPage != null
            && dictionaryPage.header().dictionary_page_header.num_values == entries.size();
    if (entries.size() > 0 && !current) {
      dictionaryPage = encoder.ofDictionary(entries).detached();
      dictionaryRatio = (double) dictionaryPage.length() / Math.max(1, entries.plainBytes());
    }
  }
}
