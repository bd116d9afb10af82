package dev.screed.directory.format;

import dev.screed.table.Codec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a look at a file shows.
 *
 * @param codec null for one that Screed does not write
 * @param offsets where its row groups or stripes start
 */
public record Contents(Header header, @Nullable Codec codec, long rows, List<Long> offsets) {}
