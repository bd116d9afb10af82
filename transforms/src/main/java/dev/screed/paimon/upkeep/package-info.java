/** A Paimon table's upkeep: its tags, expiries and manifests, and the inventory of its files. */
package dev.screed.paimon.upkeep;
