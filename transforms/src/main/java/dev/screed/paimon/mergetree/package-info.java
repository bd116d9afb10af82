/** Plans the merge of a primary-key bucket, in terms that its writers and its commit share. */
package dev.screed.paimon.mergetree;
