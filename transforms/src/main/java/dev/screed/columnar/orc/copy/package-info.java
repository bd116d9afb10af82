/** Joins the stripes of ORC files into larger ones, and keeps their compressed chunks. */
package dev.screed.columnar.orc.copy;
