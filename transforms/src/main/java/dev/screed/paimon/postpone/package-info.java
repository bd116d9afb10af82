/** Gives the rows of postponed buckets their real ones, a partition at a time. */
package dev.screed.paimon.postpone;
