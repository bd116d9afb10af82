package dev.screed.commit;

import dev.screed.model.ChangeSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a table's snapshots showed of this run's commits, at one moment. */
public interface RunHistory {
  /** Whether every snapshot since the planned one still exists. */
  boolean complete();

  /** The snapshot in which this run, in whichever attempt, replaced the group's inputs. */
  Optional<Long> snapshotOf(ChangeSet group);

  /** The inputs of a group that has landed, but without them. */
  default Set<String> inputsLeft(ChangeSet group) {
    return Set.of();
  }

  /** Those of one group's new files that the table does not hold, and never held. */
  List<String> neverAdded(List<String> locations);
}
