package dev.screed.spi;

import java.util.List;

/**
 * What a catalog holds in the namespaces that a pattern reaches, by full names.
 *
 * @param tables which may still turn out to be of another format when they are opened
 * @param others the tables of other formats, where the catalog's listing shows them
 * @param warnings about namespaces that could not be listed
 */
public record DatabaseMembers(
    List<String> tables, List<String> views, List<String> others, List<String> warnings) {}
