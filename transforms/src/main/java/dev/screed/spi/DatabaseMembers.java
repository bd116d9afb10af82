package dev.screed.spi;

import java.util.List;
import java.util.Map;

/**
 * What a catalog holds in the namespaces that a pattern reaches, by full names.
 *
 * @param tables which may still turn out to be of another format when they are opened
 * @param others the tables of other formats, where the catalog's listing shows them
 * @param misread the tables whose full names would be taken apart at the wrong dots
 * @param unlisted the namespaces that could not be listed, each with the cause
 */
public record DatabaseMembers(
    List<String> tables,
    List<String> views,
    List<String> others,
    List<String> misread,
    Map<String, String> unlisted) {}
