/**
 * Carries out the plan for a primary-key bucket, or for a range of its keys: by columns, or else
 * with Paimon's own rewriter.
 */
package dev.screed.paimon.merge;
