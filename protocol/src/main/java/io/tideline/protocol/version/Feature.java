package io.tideline.protocol.version;

/** A feature that needs a minimum cluster version. Operators are shown those that wait for an upgrade. */
public enum Feature {
    RECORDED_RELEASES(ClusterVersion.V2, "Keeping each node's release in the metadata"),
    RETENTION_TIMESTAMP_TYPE(ClusterVersion.V2, "The topic setting 'retention.timestamp.type'"),
    REPLICATED_WRITE_TIMES(ClusterVersion.V2, "Keeping records' ages when a replica is moved or rebuilt"),
    CLUSTER_TIME(ClusterVersion.V2, "Expiring data by the time that most nodes agree on"),
    CLUSTER_SECRET(ClusterVersion.V2, "Giving an unknown user the same made-up salt on every node"),
    REMEMBERED_REMOVALS(ClusterVersion.V2, "Keeping a removed user's bootstrap password from working again"),
    COPIED_PRODUCERS(ClusterVersion.V2, "Giving a rebuilt replica the producers that its leader keeps on disk"),
    REPLICA_CAPACITY(ClusterVersion.V2, "Refusing partitions that a node's heap cannot hold"),
    METADATA_HISTORY(ClusterVersion.V2, "Telling voters that were restored from an old backup by their history"),
    MORE_LIVE_SETTINGS(
            ClusterVersion.V2, "Changing connection limits and every default of topics while the cluster runs"),
    CONTROLLERS_DEFAULTS(
            ClusterVersion.V2,
            "Applying the 'min.insync.replicas' and 'unclean.leader.election.enable' of the controller's file to existing topics"),
    MORE_QUOTAS(ClusterVersion.V2, "Having quotas on request time, on partitions created and on new connections"),
    RECORD_SEARCH(ClusterVersion.V2, "Finding records in the console, and showing a long value whole"),
    STORED_LAST_TOPICS(ClusterVersion.V2, "Keeping the topics of a group's last members when its coordinator moves"),
    GROUP_EVICTION(ClusterVersion.V2, "Evicting idle groups that have offsets from a node that is short of memory");

    private final ClusterVersion since;
    private final String description;

    Feature(ClusterVersion since, String description) {
        this.since = since;
        this.description = description;
    }

    public ClusterVersion since() {
        return since;
    }

    /** A phrase that can be the subject of a sentence. */
    public String description() {
        return description;
    }
}
