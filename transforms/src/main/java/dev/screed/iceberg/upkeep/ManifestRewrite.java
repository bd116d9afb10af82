package dev.screed.iceberg.upkeep;

import dev.screed.error.Failure;
import dev.screed.iceberg.commit.IcebergRunHistory;
import dev.screed.iceberg.commit.LocalCommitRace;
import dev.screed.serde.Bytes;
import dev.screed.serde.RecordCodec;
import dev.screed.spi.UpkeepResult;
import dev.screed.spi.UpkeepTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/** Replaces the main branch's unhealthy manifests, in one snapshot that changes no file. */
record ManifestRewrite(UpkeepTable upkeep) implements UpkeepTask.SharedWork {
  static final String STAMP = "screed.manifests-of";

  /** A writer that merges manifests or removes files takes away a share's inputs. */
  private static final int FRESH_STARTS = 3;

  private static final int COMMIT_ATTEMPTS = 5;

  private record Share(List<String> inputs) {}

  /** A manifest keeps its path when the first commit after an upgrade gives its rows their ids. */
  private record Input(String path, @Nullable Long firstRowId) {
    static Input of(ManifestFile manifest) {
      return new Input(manifest.path(), manifest.firstRowId());
    }

    boolean isAmong(Map<String, ManifestFile> manifests) {
      ManifestFile now = manifests.get(path);
      return now != null && equals(of(now));
    }
  }

  /** {@code outputs} are as {@link ManifestFiles#encode} gives them. */
  private record Written(int formatVersion, List<Input> inputs, List<Bytes> outputs) {
    /** Entries of version 1 have no sequence numbers, and could not inherit them in version 2. */
    boolean fits(int version, Map<String, ManifestFile> current) {
      return version == formatVersion
          && !inputs.isEmpty()
          && inputs.stream().allMatch(input -> input.isAmong(current));
    }

    Stream<ManifestFile> manifests() {
      return outputs.stream().map(bytes -> Uncheck.apply(ManifestFiles::decode, bytes.toArray()));
    }
  }

  @Override
  public UpkeepResult run() throws IOException {
    if (!isOnMain()) {
      return UpkeepResult.skipped(
          "No manifests were rewritten, because Iceberg does that only on the main branch. Run"
              + " without withBranch().");
    }
    return join(List.of());
  }

  private boolean isOnMain() {
    return upkeep.view().state().branch().equals(SnapshotRef.MAIN_BRANCH);
  }

  @Override
  public List<Bytes> divide() {
    if (!isOnMain()) {
      return List.of();
    }
    List<ManifestFile> all = List.copyOf(currentManifests().values());
    return ManifestChoice.shares(all, upkeep.table().specs(), NewManifests.targetOf(upkeep))
        .stream()
        .map(
            share -> RecordCodec.encode(new Share(share.stream().map(ManifestFile::path).toList())))
        .toList();
  }

  @Override
  public Bytes runShare(Bytes share) throws IOException {
    Map<String, ManifestFile> current = currentManifests();
    List<ManifestFile> inputs =
        RecordCodec.decode(Share.class, share).inputs.stream()
            .flatMap(path -> Stream.ofNullable(current.get(path)))
            .toList();
    int version = upkeep.operations().current().formatVersion();
    List<Bytes> outputs = new ArrayList<>();
    for (ManifestFile output :
        inputs.isEmpty() ? List.<ManifestFile>of() : new NewManifests(upkeep).from(inputs)) {
      outputs.add(Bytes.wrap(ManifestFiles.encode(output)));
    }
    return RecordCodec.encode(
        new Written(version, inputs.stream().map(Input::of).toList(), outputs));
  }

  @Override
  public UpkeepResult join(List<Bytes> results) throws IOException {
    List<Bytes> next = new ArrayList<>(results);
    for (int start = 0; ; start++) {
      Optional<UpkeepResult> done =
          commit(next.stream().map(one -> RecordCodec.decode(Written.class, one)).toList());
      List<Bytes> shares = done.isPresent() ? List.of() : divide();
      if (shares.isEmpty()) {
        return done.orElse(UpkeepResult.NOTHING);
      } else if (start == FRESH_STARTS) {
        return UpkeepResult.skipped(
            "Other writers kept replacing the manifests, so their rewrite is left to the next"
                + " run.");
      }
      next.clear();
      for (Bytes share : shares) {
        next.add(runShare(share));
      }
    }
  }

  /** Commits the shares whose inputs are all still there, unless this run has done so before. */
  private Optional<UpkeepResult> commit(List<Written> shares) {
    boolean mayHaveBeenSeen = false;
    for (int attempt = 1; ; attempt++) {
      Map<String, ManifestFile> current = currentManifests();
      int version = upkeep.operations().current().formatVersion();
      Optional<Snapshot> own = ownSnapshot();
      List<Written> valid = shares.stream().filter(one -> one.fits(version, current)).toList();
      if (own.isPresent()) {
        return Optional.of(conclude(own.get(), shares));
      } else if (valid.isEmpty() || attempt > COMMIT_ATTEMPTS) {
        // Shares that are still valid may yet be committed by another attempt of the runner.
        if (valid.isEmpty()
            && !mayHaveBeenSeen
            && IcebergRunHistory.reachesPin(upkeep.table(), upkeep.view().state())) {
          discard(shares, current.keySet());
        }
        return Optional.empty();
      }
      RewriteManifests rewrite =
          upkeep.table().rewriteManifests().set(STAMP, upkeep.settings().runId());
      // Iceberg tries again on newer metadata by itself, and then compares only the paths.
      rewrite.validateWith(ancestors -> allFit(valid, upkeep.operations().current()));
      for (Written share : valid) {
        share.inputs.forEach(input -> rewrite.deleteManifest(current.get(input.path)));
        // With no id, Iceberg takes a manifest as it is. Otherwise it writes a copy.
        share
            .manifests()
            .forEach(
                one ->
                    rewrite.addManifest(
                        GenericManifestFile.copyOf(one).withSnapshotId(null).build()));
      }
      try {
        rewrite.commit();
        mayHaveBeenSeen = true;
      } catch (ValidationException | CommitFailedException | LocalCommitRace.Lost e) {
        mayHaveBeenSeen |= e instanceof LocalCommitRace.Lost;
        if (attempt == COMMIT_ATTEMPTS && e.getCause() instanceof IOException) {
          throw e;
        }
      }
    }
  }

  private boolean allFit(List<Written> shares, TableMetadata table) {
    Map<String, ManifestFile> manifests = manifestsOf(table);
    return shares.stream().allMatch(one -> one.fits(table.formatVersion(), manifests));
  }

  private UpkeepResult conclude(Snapshot own, List<Written> shares) {
    List<ManifestFile> manifests = own.allManifests(upkeep.table().io());
    discard(shares, manifests.stream().map(ManifestFile::path).collect(Collectors.toSet()));
    LongSummaryStatistics written =
        manifests.stream()
            .filter(one -> one.snapshotId() == own.snapshotId())
            .mapToLong(ManifestFile::length)
            .summaryStatistics();
    return UpkeepResult.of(written.getCount(), written.getSum(), List.of())
        .counting(
            PropertyUtil.propertyAsLong(own.summary(), SnapshotSummary.REPLACED_MANIFESTS_COUNT, 0))
        .afterCommits(List.of(Long.toString(own.snapshotId())));
  }

  /** What cannot be deleted is an orphan. */
  private void discard(List<Written> shares, Set<String> inUse) {
    Tasks.foreach(
            shares.stream()
                .flatMap(Written::manifests)
                .map(ManifestFile::path)
                .filter(path -> !inUse.contains(path)))
        .suppressFailureWhenFinished()
        .run(upkeep.table().io()::deleteFile);
  }

  private Optional<Snapshot> ownSnapshot() {
    return IcebergRunHistory.stamped(upkeep.table(), STAMP, upkeep.settings().runId()).stream()
        .findFirst()
        .map(id -> upkeep.table().snapshot(Long.parseLong(id)));
  }

  /** Of the table as it is now, by path. */
  private Map<String, ManifestFile> currentManifests() {
    return upkeep.onNewest(this::manifestsOf);
  }

  private Map<String, ManifestFile> manifestsOf(TableMetadata table) {
    Map<String, ManifestFile> manifests = new LinkedHashMap<>();
    Snapshot head = table.currentSnapshot();
    if (head != null) {
      for (ManifestFile manifest : head.allManifests(upkeep.table().io())) {
        if (manifests.put(manifest.path(), manifest) != null) {
          throw new Failure(
              "the table lists %s twice, so a rewrite would change its rows. Repair it with an engine first."
                  .formatted(manifest.path()));
        }
      }
    }
    return manifests;
  }
}
