/** Whole warehouses, in JDBC catalogs on PostgreSQL. */
package dev.screed.benchmarks.lakes;
