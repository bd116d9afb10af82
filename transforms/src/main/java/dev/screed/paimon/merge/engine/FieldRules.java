package dev.screed.paimon.merge.engine;

import dev.screed.paimon.table.PaimonTableView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.mergetree.compact.PartialUpdateMergeFunction;
import org.apache.paimon.mergetree.compact.aggregate.AggregateMergeFunction;
import org.apache.paimon.mergetree.compact.aggregate.FieldAggregator;
import org.apache.paimon.mergetree.compact.aggregate.factory.FieldAggregatorFactory;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.UserDefinedSeqComparator;
import org.jspecify.annotations.Nullable;

/**
 * How each field of a partial-update or aggregation table is folded over rows that all add.
 *
 * @param groups the sequence groups, each as the order of its ordering fields
 */
record FieldRules(List<Rule> fields, List<UserDefinedSeqComparator> groups) {
  static final int NO_GROUP = -1;

  /** The functions that make a lone value into itself. */
  private static final Set<String> PLAIN_FUNCTIONS =
      Set.of(
          "sum",
          "product",
          "max",
          "min",
          "bool_and",
          "bool_or",
          "first_value",
          "first_non_null_value");

  /** What a field takes from the rows that win in its group. Outside a group, all do. */
  enum Fold {
    LAST,
    LAST_NOT_NULL,
    /** Paimon's aggregator is given each value, and those of losing rows too. */
    AGGREGATE
  }

  record Rule(Fold fold, int group, @Nullable FieldAggregator aggregator) {}

  /** Empty for another engine, and where only Paimon's merge function knows what a fold gives. */
  static Optional<FieldRules> of(PaimonTableView view) {
    CoreOptions options = view.options();
    RowType type = view.valueType();
    List<String> keys = view.table().primaryKeys();
    return switch (options.mergeEngine()) {
      case DEDUPLICATE, FIRST_ROW -> Optional.empty();
      case PARTIAL_UPDATE -> ofPartialUpdate(options, type, keys);
      case AGGREGATE -> {
        List<Optional<Rule>> rules = new ArrayList<>();
        for (DataField field : type.getFields()) {
          String function =
              AggregateMergeFunction.getAggFuncName(
                  field.name(), options, keys, options.sequenceField());
          rules.add(rule(field, function, NO_GROUP, options));
        }
        yield ifAll(rules, List.of());
      }
    };
  }

  private static Optional<FieldRules> ofPartialUpdate(
      CoreOptions options, RowType type, List<String> keys) {
    List<UserDefinedSeqComparator> groups = new ArrayList<>();
    Map<String, Integer> groupOf = new HashMap<>();
    List<String> ordering = new ArrayList<>();
    List<String> guarded = new ArrayList<>();
    for (Map.Entry<String, String> option : options.toMap().entrySet()) {
      if (PartialUpdateMergeFunction.isSequenceGroupOptionCandidate(option.getKey())) {
        List<String> by = PartialUpdateMergeFunction.sequenceGroupOrderingFields(option.getKey());
        List<String> members =
            PartialUpdateMergeFunction.sequenceGroupProtectedFields(option.getValue());
        Stream.concat(by.stream(), members.stream())
            .forEach(name -> groupOf.put(name, groups.size()));
        ordering.addAll(by);
        guarded.addAll(members);
        groups.add(UserDefinedSeqComparator.create(type, by, true));
      }
    }
    // With a field in two roles, the result depends on the order in which Paimon visits them.
    if (groupOf.size() < ordering.size() + guarded.size()) {
      return Optional.empty();
    }
    List<Optional<Rule>> rules = new ArrayList<>();
    for (DataField field : type.getFields()) {
      int group = groupOf.getOrDefault(field.name(), NO_GROUP);
      String function =
          PartialUpdateMergeFunction.getAggFuncName(field.name(), options, keys, ordering, guarded);
      rules.add(
          function == null
              ? Optional.of(
                  new Rule(group == NO_GROUP ? Fold.LAST_NOT_NULL : Fold.LAST, group, null))
              : rule(field, function, group, options));
    }
    return ifAll(rules, groups);
  }

  private static Optional<Rule> rule(
      DataField field, String function, int group, CoreOptions options) {
    Fold picked =
        switch (function) {
          case "primary-key", "last_value" -> Fold.LAST;
          case "last_non_null_value" -> Fold.LAST_NOT_NULL;
          default -> Fold.AGGREGATE;
        };
    if (picked != Fold.AGGREGATE && group == NO_GROUP) {
      return Optional.of(new Rule(picked, group, null));
    } else if (picked == Fold.AGGREGATE && !PLAIN_FUNCTIONS.contains(function)) {
      return Optional.empty();
    }
    FieldAggregator aggregator =
        FieldAggregatorFactory.create(field.type(), field.name(), function, options);
    return Optional.of(new Rule(Fold.AGGREGATE, group, aggregator));
  }

  private static Optional<FieldRules> ifAll(
      List<Optional<Rule>> rules, List<UserDefinedSeqComparator> groups) {
    return rules.stream().allMatch(Optional::isPresent)
        ? Optional.of(new FieldRules(rules.stream().map(Optional::orElseThrow).toList(), groups))
        : Optional.empty();
  }
}
