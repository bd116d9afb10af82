/** What a run notes beside a table, so that a retry does no finished work again. */
package dev.screed.journal;
