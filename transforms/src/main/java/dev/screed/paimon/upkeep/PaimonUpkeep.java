package dev.screed.paimon.upkeep;

import dev.screed.paimon.table.PaimonTableView;
import dev.screed.spi.UpkeepTask;
import dev.screed.spi.UpkeepTask.Job;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.utils.LazyField;

/** The tasks of one session, in the order in which Paimon's own commit does them. */
public final class PaimonUpkeep {
  private final LazyField<UpkeptTable> upkept;
  private final PaimonTableView view;

  public PaimonUpkeep(PaimonTableView view) {
    this.view = view;
    this.upkept = new LazyField<>(() -> UpkeptTable.of(view));
  }

  /** Those that the table is set up for. */
  public List<UpkeepTask> offered() {
    CoreOptions options = view.options();
    List<Job> jobs = new ArrayList<>();
    if (TagUpkeep.areDerived(options)) {
      jobs.add(Job.CREATE_TAGS);
    }
    if (TagUpkeep.mayExpire(view)) {
      jobs.add(Job.EXPIRE_TAGS);
    }
    if (options.partitionExpireTime() != null && !view.table().partitionKeys().isEmpty()) {
      jobs.add(Job.EXPIRE_PARTITIONS);
    }
    if (options.consumerExpireTime() != null) {
      jobs.add(Job.EXPIRE_CONSUMERS);
    }
    jobs.add(Job.REWRITE_MANIFESTS);
    jobs.add(Job.EXPIRE_SNAPSHOTS);
    if (options.changelogLifecycleDecoupled()) {
      jobs.add(Job.EXPIRE_CHANGELOGS);
    }
    return jobs.stream().map(job -> new UpkeepTask(job, workOf(job))).toList();
  }

  public UpkeepTask.Work workOf(Job job) {
    return switch (job) {
      case CREATE_TAGS -> () -> new TagUpkeep(upkept.get()).create();
      case EXPIRE_TAGS -> () -> new TagUpkeep(upkept.get()).expire();
      case EXPIRE_PARTITIONS -> () -> new PartitionExpiry(upkept.get()).run();
      case EXPIRE_CONSUMERS -> () -> new ConsumerExpiry(upkept.get()).run();
      case REWRITE_MANIFESTS -> () -> new PaimonManifestRewrite(upkept.get()).run();
      case EXPIRE_SNAPSHOTS -> () -> new PaimonSnapshotExpiry(upkept.get()).run();
      case EXPIRE_CHANGELOGS -> () -> new ChangelogExpiry(upkept.get()).run();
      default -> throw new IllegalArgumentException("A Paimon table has no task " + job.label());
    };
  }
}
