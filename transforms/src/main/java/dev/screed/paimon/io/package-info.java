/**
 * Paimon's file access, wrapped to read ahead, to track changes, to rehearse and to commit safely.
 */
package dev.screed.paimon.io;
