/** Merges sorted runs by their keys alone. What becomes of a key's rows is for the table kind. */
package dev.screed.columnar.merge;
