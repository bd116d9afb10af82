/** Makes one row of a key's rows, by a table's merge engine. It opens no file. */
package dev.screed.paimon.merge.engine;
