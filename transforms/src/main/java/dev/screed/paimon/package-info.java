/**
 * Apache Paimon tables, through Paimon's core library. Imports {@code table}, {@code store}, {@code
 * sort} and {@code columnar}. Much of what it calls is internal to Paimon, so the version is fixed.
 */
package dev.screed.paimon;
