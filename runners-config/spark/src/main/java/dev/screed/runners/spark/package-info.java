/** Settings for Spark, and the entry point of {@code spark-submit}. Only this module has Spark. */
package dev.screed.runners.spark;
