package dev.screed.runners.spark;

import org.apache.spark.SparkConf;
import org.apache.spark.storage.TopologyMapper;
import scala.Option;

/** Spark keeps one of a block's three copies outside its rack, and so outside its host. */
public final class HostAsRack extends TopologyMapper {
  public HostAsRack(SparkConf conf) {
    super(conf);
  }

  @Override
  public Option<String> getTopologyForHost(String host) {
    return Option.apply(host);
  }
}
