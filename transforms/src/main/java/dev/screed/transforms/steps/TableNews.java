package dev.screed.transforms.steps;

import dev.screed.engine.FinishedTable;
import dev.screed.engine.RunContext;
import dev.screed.engine.RunTable;
import dev.screed.engine.TableResult;
import dev.screed.model.SelectionSurvey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** What some step has to say of a table. The upkeep gathers all of it, and so waits for all. */
public record TableNews(
    int table,
    @Nullable RunTable state,
    @Nullable TableResult result,
    @Nullable SelectionSurvey survey) {
  /** In the order in which a lane takes its tables. */
  static <T> List<T> shuffled(RunContext run, Iterable<T> tables) {
    List<T> order = new ArrayList<>();
    tables.forEach(order::add);
    Collections.shuffle(order, new Random(run.settings().runId().hashCode()));
    return order;
  }

  static Coder<KV<Integer, PackedRecord<TableNews>>> coder() {
    return KvCoder.of(VarIntCoder.of(), PackedRecord.coder(TableNews.class));
  }

  KV<Integer, PackedRecord<TableNews>> keyed(RunContext run) {
    return KV.of(run.laneOf(table), PackedRecord.of(TableNews.class, this));
  }

  static FinishedTable sum(List<TableNews> news, boolean dryRun) {
    List<RunTable> states = news.stream().flatMap(one -> Stream.ofNullable(one.state)).toList();
    return new FinishedTable(
        states.stream()
            .filter(RunTable::isFinished)
            .findAny()
            .or(() -> states.stream().reduce(RunTable::and))
            .orElseThrow(),
        SelectionSurvey.sum(news.stream().flatMap(one -> Stream.ofNullable(one.survey)).toList()),
        news.stream()
            .flatMap(one -> Stream.ofNullable(one.result))
            .sorted(Comparator.comparingLong(TableResult::startMillis))
            .toList(),
        dryRun);
  }
}
