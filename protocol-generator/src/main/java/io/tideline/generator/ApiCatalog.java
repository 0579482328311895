package io.tideline.generator;

import java.util.List;
import java.util.OptionalInt;

/** The APIs that Tideline speaks. Each range starts where its schema does, since old clients send fixed versions. */
final class ApiCatalog {
    static final List<Entry> ENTRIES = List.of(
            // librdkafka will not compress unless version 0 is on offer.
            upTo("Produce", 13).calledAt(12).advertisedFrom(0),
            upTo("Fetch", 18).calledAt(16),
            upTo("ListOffsets", 11).calledAt(7),
            upTo("Metadata", 13).calledAt(12),
            upTo("ApiVersions", 5).calledAt(4),
            upTo("CreateTopics", 7),
            upTo("DeleteTopics", 6),
            upTo("InitProducerId", 5),
            upTo("AddPartitionsToTxn", 5).calledAt(3),
            upTo("AddOffsetsToTxn", 4),
            upTo("TxnOffsetCommit", 6).calledAt(5),
            upTo("EndTxn", 5),
            upTo("ListTransactions", 2).calledAt(1),
            upTo("DescribeTransactions", 0),
            upTo("DescribeProducers", 0),
            upTo("OffsetForLeaderEpoch", 4),
            upTo("DescribeConfigs", 4),
            upTo("DescribeCluster", 2),
            upTo("CreatePartitions", 3),
            upTo("DeleteRecords", 2),
            upTo("FindCoordinator", 6).calledAt(4),
            upTo("JoinGroup", 9),
            upTo("SyncGroup", 5),
            upTo("Heartbeat", 4),
            upTo("LeaveGroup", 5),
            upTo("ConsumerGroupHeartbeat", 1),
            upTo("ConsumerGroupDescribe", 1),
            upTo("OffsetCommit", 10).calledAt(9),
            upTo("OffsetFetch", 10).calledAt(9),
            upTo("OffsetDelete", 0),
            upTo("ListGroups", 5),
            upTo("DescribeGroups", 6).calledAt(5),
            upTo("DeleteGroups", 3).calledAt(2),
            upTo("AlterConfigs", 2),
            upTo("IncrementalAlterConfigs", 1),
            upTo("ElectLeaders", 2),
            upTo("AlterPartitionReassignments", 1),
            upTo("ListPartitionReassignments", 0),
            upTo("AlterReplicaLogDirs", 2),
            upTo("DescribeLogDirs", 5).calledAt(4),
            upTo("UnregisterBroker", 0),
            upTo("DescribeQuorum", 2),
            upTo("AddRaftVoter", 1).calledAt(0),
            upTo("RemoveRaftVoter", 0),
            upTo("SaslHandshake", 1),
            upTo("SaslAuthenticate", 2),
            upTo("DescribeUserScramCredentials", 0),
            upTo("AlterUserScramCredentials", 0),
            upTo("DescribeAcls", 3),
            upTo("CreateAcls", 3),
            upTo("DeleteAcls", 3),
            upTo("DescribeClientQuotas", 1),
            upTo("AlterClientQuotas", 1),
            upTo("DescribeTopicPartitions", 0),
            upTo("ListConfigResources", 1),
            upTo("WriteTxnMarkers", 2),
            // Tideline's own. Their schemas are among this module's resources.
            upTo("DescribeRebalances", 1),
            upTo("AlterNode", 0),
            upTo("DescribeNodes", 1),
            upTo("DescribeUpgrade", 0),
            upTo("AlterUpgrade", 0));

    record Entry(String name, int maxVersion, int maxCalledVersion, OptionalInt advertisedMinVersion) {
        Entry advertisedFrom(int version) {
            return new Entry(name, maxVersion, maxCalledVersion, OptionalInt.of(version));
        }

        /** Tideline's own callers go no higher, as later versions want other fields or answer otherwise. */
        Entry calledAt(int version) {
            return new Entry(name, maxVersion, version, advertisedMinVersion);
        }
    }

    private ApiCatalog() {}

    static Entry upTo(String name, int maxVersion) {
        return new Entry(name, maxVersion, maxVersion, OptionalInt.empty());
    }
}
