/**
 * The values that travel through the pipeline, and the interface that a table kind implements.
 * Imports nothing else of Screed's, and no table library.
 */
package dev.screed.table;
