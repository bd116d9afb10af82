package dev.screed.upkeep;

import dev.screed.spi.FileInventory;
import java.util.List;

/**
 * Folders that are still to be listed, and references that are still to be read.
 *
 * @param token random. A {@link Trail} accounts for it, so that a lost or repeated batch shows.
 */
public record Leads(List<String> folders, List<FileInventory.Reference> references, long token) {}
