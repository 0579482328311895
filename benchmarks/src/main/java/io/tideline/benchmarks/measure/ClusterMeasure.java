package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.Distribution;
import io.tideline.harness.process.Workspace;
import java.util.List;

/** A workload for any system. Each run gets a new cluster of processes. */
public non-sealed interface ClusterMeasure extends Measure {
    List<Sample> run(Cluster cluster);

    default Distribution adjust(Distribution distribution, Workspace workspace) {
        return distribution;
    }

    default ClusterSpec adjust(ClusterSpec spec) {
        return spec;
    }
}
