package dev.screed.plan;

import dev.screed.model.Group;

/**
 * Sends a group's tasks from {@code firstTask} up to {@code endTask} to a shard. The placements of
 * a divided sort all have the same tasks.
 *
 * @param wave the round of rewriting and committing, which is the same for all of a group
 * @param weight in the distribution's own unit: microseconds under cost-aware, otherwise bytes
 * @param files about how many old files it does away with
 */
public record PiecePlacement(
    Group group,
    int firstTask,
    int endTask,
    int wave,
    int shard,
    long weight,
    long bytes,
    long files) {}
