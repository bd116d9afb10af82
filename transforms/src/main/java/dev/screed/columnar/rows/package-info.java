/** Decoded columns whose rows are reached by position, as a merge needs them. */
package dev.screed.columnar.rows;
