/**
 * Iceberg tables. Imports {@code table}, {@code store}, {@code sort} and {@code columnar}, and no
 * other kind.
 */
package dev.screed.iceberg;
