/**
 * Sorts rows, as bytes, within a budget of memory and on local disk beyond it. It knows no table
 * kind and no file format, and imports only {@code table}.
 */
package dev.screed.sort;
