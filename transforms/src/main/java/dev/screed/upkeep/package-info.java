/** The search for orphan files, and the record of a table's upkeep. It knows no table kind. */
package dev.screed.upkeep;
