package io.tideline.protocol.version;

import static java.util.Map.entry;

import io.tideline.protocol.message.Apis;
import io.tideline.protocol.wire.Api;
import java.util.Map;
import java.util.OptionalInt;

/** The newest version of each API that 0.1.0 serves. Delete this class when {@link ClusterVersion#OLDEST} is raised. */
final class Version1Apis {
    private static final Map<Api<?, ?>, Integer> NEWEST = Map.ofEntries(
            entry(Apis.PRODUCE, 12),
            entry(Apis.FETCH, 16),
            entry(Apis.LIST_OFFSETS, 7),
            entry(Apis.METADATA, 12),
            entry(Apis.API_VERSIONS, 4),
            entry(Apis.CREATE_TOPICS, 7),
            entry(Apis.DELETE_TOPICS, 6),
            entry(Apis.INIT_PRODUCER_ID, 5),
            entry(Apis.ADD_PARTITIONS_TO_TXN, 3),
            entry(Apis.ADD_OFFSETS_TO_TXN, 4),
            entry(Apis.TXN_OFFSET_COMMIT, 5),
            entry(Apis.END_TXN, 5),
            entry(Apis.LIST_TRANSACTIONS, 1),
            entry(Apis.DESCRIBE_TRANSACTIONS, 0),
            entry(Apis.DESCRIBE_PRODUCERS, 0),
            entry(Apis.OFFSET_FOR_LEADER_EPOCH, 4),
            entry(Apis.DESCRIBE_CONFIGS, 4),
            entry(Apis.DESCRIBE_CLUSTER, 2),
            entry(Apis.CREATE_PARTITIONS, 3),
            entry(Apis.DELETE_RECORDS, 2),
            entry(Apis.FIND_COORDINATOR, 4),
            entry(Apis.JOIN_GROUP, 9),
            entry(Apis.SYNC_GROUP, 5),
            entry(Apis.HEARTBEAT, 4),
            entry(Apis.LEAVE_GROUP, 5),
            entry(Apis.CONSUMER_GROUP_HEARTBEAT, 1),
            entry(Apis.CONSUMER_GROUP_DESCRIBE, 1),
            entry(Apis.OFFSET_COMMIT, 9),
            entry(Apis.OFFSET_FETCH, 9),
            entry(Apis.OFFSET_DELETE, 0),
            entry(Apis.LIST_GROUPS, 5),
            entry(Apis.DESCRIBE_GROUPS, 5),
            entry(Apis.DELETE_GROUPS, 2),
            entry(Apis.ALTER_CONFIGS, 2),
            entry(Apis.INCREMENTAL_ALTER_CONFIGS, 1),
            entry(Apis.ELECT_LEADERS, 2),
            entry(Apis.ALTER_PARTITION_REASSIGNMENTS, 1),
            entry(Apis.LIST_PARTITION_REASSIGNMENTS, 0),
            entry(Apis.ALTER_REPLICA_LOG_DIRS, 2),
            entry(Apis.DESCRIBE_LOG_DIRS, 4),
            entry(Apis.UNREGISTER_BROKER, 0),
            entry(Apis.DESCRIBE_QUORUM, 2),
            entry(Apis.ADD_RAFT_VOTER, 0),
            entry(Apis.REMOVE_RAFT_VOTER, 0),
            entry(Apis.SASL_HANDSHAKE, 1),
            entry(Apis.SASL_AUTHENTICATE, 2),
            entry(Apis.DESCRIBE_USER_SCRAM_CREDENTIALS, 0),
            entry(Apis.ALTER_USER_SCRAM_CREDENTIALS, 0),
            entry(Apis.DESCRIBE_ACLS, 3),
            entry(Apis.CREATE_ACLS, 3),
            entry(Apis.DELETE_ACLS, 3),
            entry(Apis.DESCRIBE_CLIENT_QUOTAS, 1),
            entry(Apis.ALTER_CLIENT_QUOTAS, 1),
            entry(Apis.DESCRIBE_REBALANCES, 0),
            entry(Apis.ALTER_NODE, 0),
            entry(Apis.DESCRIBE_NODES, 0));

    private Version1Apis() {}

    static OptionalInt versionOf(Api<?, ?> api) {
        Integer version = NEWEST.get(api);
        return version == null ? OptionalInt.empty() : OptionalInt.of(version);
    }
}
