package dev.screed.paimon.upkeep;

import dev.screed.spi.DeletedFiles;
import dev.screed.spi.UpkeepResult;
import org.apache.paimon.table.ExpireSnapshots;
import org.apache.paimon.table.FileStoreTable;

/** Runs Paimon's own expiry of the changelogs that outlive their snapshots, to its end. */
record ChangelogExpiry(UpkeptTable upkept) {
  UpkeepResult run() {
    DeletedFiles tally = new DeletedFiles(upkept.settings());
    FileStoreTable table = upkept.expiring(tally, SparedNames.ofOtherBranches(upkept.table()));
    ExpireSnapshots expiry = table.newExpireChangelog().config(table.coreOptions().expireConfig());
    long expired = 0;
    // One call stops at snapshot.expire.limit.
    for (int round = expiry.expire(); round > 0; round = expiry.expire()) {
      expired += round;
    }
    return tally.result().counting(expired);
  }
}
