package dev.screed.paimon.upkeep;

import dev.screed.paimon.commit.IcebergView;
import dev.screed.paimon.table.PaimonTableView;
import dev.screed.spi.DeletedFiles;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.TagCallback;
import org.apache.paimon.tag.Tag;
import org.apache.paimon.tag.TagAutoCreation;
import org.apache.paimon.utils.IOUtils;
import org.apache.paimon.utils.Pair;
import org.apache.paimon.utils.TagManager;
import org.jspecify.annotations.Nullable;

/** Creates the tags of {@code tag.automatic-creation}, and deletes tags past their retention. */
record TagUpkeep(UpkeptTable upkept) {
  static final String NEED_CATALOG =
      "No snapshots were expired: the table's automatic tags must be created first, and the"
          + " metastore must learn of them (metastore.tag-to-partition). Give"
          + " TableRef.inCatalog(FILE, db.name).";

  /** A batch job tags its own commit. The other modes are worked out from the snapshots. */
  static boolean areDerived(CoreOptions options) {
    return options.tagCreationMode() == CoreOptions.TagCreationMode.PROCESS_TIME
        || options.tagCreationMode() == CoreOptions.TagCreationMode.WATERMARK;
  }

  /** Any tag can have a retention of its own. */
  static boolean mayExpire(PaimonTableView view) {
    CoreOptions options = view.options();
    if (!options.tagTimeExpireEnabled() || options.tagDefaultTimeRetained() != null) {
      return options.tagTimeExpireEnabled();
    }
    try {
      return UpkeepTask.Job.EXPIRE_TAGS.runs(view.settings())
          && view.table().tagManager().tagObjects().stream()
              .anyMatch(tag -> tag.getLeft().getTagTimeRetained() != null);
    } catch (RuntimeException e) {
      // The task meets the same cause, and then fails alone.
      return true;
    }
  }

  /** Whether this run cannot create the tags that are due, and so must expire no snapshot. */
  boolean cannotCreate() {
    return areDerived(upkept.options()) && lacksCatalog();
  }

  private boolean lacksCatalog() {
    return upkept.options().tagToPartitionField() != null && upkept.isByPath();
  }

  /** As in Paimon, a new tag displaces the oldest beyond {@code tag.num-retained-max}. */
  UpkeepResult create() throws IOException {
    if (cannotCreate()) {
      return UpkeepResult.skipped(NEED_CATALOG);
    }
    DeletedFiles tally = new DeletedFiles(upkept.settings());
    FileStoreTable table = expiring(tally);
    CoreOptions options = table.coreOptions();
    ZonedTags tags = new ZonedTags(table, upkept.settings().timeZone());
    List<TagCallback> callbacks = table.store().createTagCallbacks(table);
    try {
      TagAutoCreation.create(
              options, table.snapshotManager(), tags, table.store().newTagDeletion(), callbacks)
          .run();
    } finally {
      IOUtils.closeAllQuietly(callbacks);
    }
    boolean byWatermark = options.tagCreationMode() == CoreOptions.TagCreationMode.WATERMARK;
    return tally
        .result()
        .naming(tags.created.stream().filter(tags::tagExists).toList())
        .judgedIn(
            byWatermark
                ? ZoneId.of(options.sinkWatermarkTimeZone())
                : options.sinkProcessTimeZone());
  }

  UpkeepResult expire() throws IOException {
    if (lacksCatalog()) {
      return UpkeepResult.skipped(
          "No tags were expired: the metastore must learn of it (metastore.tag-to-partition). Give"
              + " TableRef.inCatalog(FILE, db.name).");
    }
    DeletedFiles tally = new DeletedFiles(upkept.settings());
    FileStoreTable table = expiring(tally);
    TagManager tags = table.store().newTagManager();
    List<String> due =
        tags.tagObjects().stream()
            .filter(tag -> isDue(tag.getLeft()))
            .map(Pair::getRight)
            .sorted()
            .toList();
    for (String name : due) {
      // Paimon closes the callbacks after each tag.
      List<TagCallback> callbacks = table.store().createTagCallbacks(table);
      tags.deleteTag(name, table.store().newTagDeletion(), table.snapshotManager(), callbacks);
    }
    return tally.result().naming(due).judgedIn(upkept.settings().timeZone());
  }

  private boolean isDue(Tag tag) {
    return tag.getTagCreateTime() != null
        && tag.getTagTimeRetained() != null
        && upkept.startOfRun().isAfter(tag.getTagCreateTime().plus(tag.getTagTimeRetained()));
  }

  private FileStoreTable expiring(DeletedFiles tally) throws IOException {
    SparedNames spared = SparedNames.ofOtherBranchesAndChangelogs(upkept.table());
    return IcebergView.keptRightBy(upkept.view().ref(), upkept.expiring(tally, spared));
  }

  /** Paimon's own stamps a tag with the time of day in the zone of the process that makes it. */
  private static final class ZonedTags extends TagManager {
    private final List<String> created = new ArrayList<>();
    private final FileIO files;
    private final ZoneId zone;

    ZonedTags(FileStoreTable table, ZoneId zone) {
      super(table.fileIO(), table.location(), table.coreOptions().branch(), table.coreOptions());
      this.files = table.fileIO();
      this.zone = zone;
    }

    @Override
    public void createTag(
        Snapshot snapshot,
        String name,
        @Nullable Duration retained,
        List<TagCallback> callbacks,
        boolean ignoreIfExists) {
      if (tagExists(name)) {
        return;
      }
      Snapshot tag =
          retained == null
              ? snapshot
              : Tag.fromSnapshotAndTagTtl(snapshot, retained, LocalDateTime.now(zone));
      try {
        // Half a tag, left by a kill, would stop every expiry.
        if (!files.tryToWriteAtomic(tagPath(name), tag.toJson()) && !tagExists(name)) {
          throw new IOException("The store did not accept " + tagPath(name) + ".");
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      created.add(name);
      callbacks.forEach(callback -> callback.notifyCreation(name, snapshot.id()));
    }
  }
}
