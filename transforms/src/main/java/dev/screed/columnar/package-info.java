/**
 * Files in, files out: splice, transcode and recode into Parquet, and evenly sized files from a
 * library's row writer. Imports only {@code table} and {@code sort}, and knows no table kind.
 */
package dev.screed.columnar;
