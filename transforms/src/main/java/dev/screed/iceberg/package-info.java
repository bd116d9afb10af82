/** Iceberg tables. Imports {@code table}, {@code store} and {@code columnar}, and no other kind. */
package dev.screed.iceberg;
