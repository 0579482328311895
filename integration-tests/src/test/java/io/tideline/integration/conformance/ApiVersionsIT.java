package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static io.tideline.integration.fixture.RawPartition.ACKS_ALL;
import static io.tideline.integration.fixture.RawPartition.only;
import static org.apache.kafka.common.requests.ListOffsetsRequest.LATEST_TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.process.Checkout;
import io.tideline.harness.wire.Frames;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DescribeQuorumRequestData;
import org.apache.kafka.common.message.DescribeQuorumResponseData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Version negotiation, and the same small exchange at every version served. */
class ApiVersionsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    private static final Map<Integer, String> OWN_APIS = Map.of(
            1100,
            "DescribeRebalances",
            1101,
            "AlterNode",
            1102,
            "DescribeNodes",
            1103,
            "DescribeUpgrade",
            1104,
            "AlterUpgrade");

    /** The connection reads the reply's header as v0 at every version, and refuses bytes left over. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void everyApiIsAdvertisedFromItsOldestVersionToItsNewestStableOne(int version, Cluster cluster) {
        ApiVersionsResponseData response = cluster.node(1).call(request(), version, ApiVersionsResponseData.class);

        assertThatError(response.errorCode()).isEqualTo(Errors.NONE);
        // librdkafka will not compress unless Produce is on offer from version 0.
        assertThat(response.apiKeys())
                .filteredOn(api -> !OWN_APIS.containsKey((int) api.apiKey()))
                .hasSizeGreaterThan(50)
                .allSatisfy(api -> {
                    ApiKeys kafkas = ApiKeys.forId(api.apiKey());
                    assertThat(api.minVersion())
                            .as(kafkas.name)
                            .isEqualTo(kafkas == ApiKeys.PRODUCE ? 0 : kafkas.oldestVersion());
                    assertThat(api.maxVersion()).as(kafkas.name).isEqualTo(kafkas.latestVersion(false));
                });
    }

    @Test
    @TidelineOnly("Kafka serves more")
    void theManualGivesAReasonForEachOfKafkasApisThatIsNotServed(Cluster cluster) throws IOException {
        ApiVersionsResponseData served = cluster.node(1).call(request(), 4, ApiVersionsResponseData.class);
        String table = Files.readString(Checkout.root().resolve("docs/compatibility.md"))
                .split("\\| Not served \\| Why \\|\n.*\n", -1)[1]
                .split("\n\n", -1)[0];

        assertThat(table.lines()
                        .map(row -> row.split("\\|", -1))
                        .filter(cells -> !cells[2].isBlank())
                        .flatMap(cells -> Stream.of(cells[1].strip().split(", ", -1))))
                .containsExactlyInAnyOrderElementsOf(ApiKeys.brokerApis().stream()
                        .filter(api -> served.apiKeys().find(api.id) == null)
                        .map(api -> api.name)
                        .toList());
    }

    @Test
    @TidelineOnly("Kafka serves more")
    void theManualListsWhatIsServed(Cluster cluster) throws IOException {
        // Produce is advertised from lower than it is served.
        List<String> served = cluster.node(1).call(request(), 4, ApiVersionsResponseData.class).apiKeys().stream()
                .map(api -> api.apiKey() == ApiKeys.PRODUCE.id ? api.setMinVersion((short) 3) : api)
                .map(api -> "| %s | %s |"
                        .formatted(
                                OWN_APIS.containsKey((int) api.apiKey())
                                        ? OWN_APIS.get((int) api.apiKey())
                                        : ApiKeys.forId(api.apiKey()).name,
                                api.minVersion() == api.maxVersion()
                                        ? api.minVersion()
                                        : api.minVersion() + " to " + api.maxVersion()))
                .toList();

        assertThat(Pattern.compile("(?m)^\\| \\w+ \\| \\d+( to \\d+)? \\|")
                        .matcher(Files.readString(Checkout.root().resolve("docs/compatibility.md")))
                        .results()
                        .map(MatchResult::group))
                .containsExactlyInAnyOrderElementsOf(served);
    }

    @Test
    void clientFromTheFutureIsToldOurRangeAndMayAskAgain(Cluster cluster) {
        try (WireConnection connection = cluster.node(1).connect()) {
            RequestHeaderData header = connection.nextHeader(request(), 99);
            connection.sendBytes(Frames.frame(Frames.encode(header), Frames.encode(request(), 4)));

            ApiVersionsResponseData refusal =
                    connection.receive(header.setRequestApiVersion((short) 0), ApiVersionsResponseData.class);
            assertThatError(refusal.errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION);
            assertThat(refusal.apiKeys().find(ApiKeys.API_VERSIONS.id).maxVersion())
                    .isEqualTo(ApiKeys.API_VERSIONS.latestVersion());

            assertThatError(connection
                            .call(request(), 4, ApiVersionsResponseData.class)
                            .errorCode())
                    .isEqualTo(Errors.NONE);
        }
    }

    @Test
    void everyProduceVersionAppends(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);

        for (int version = 3; version <= 12; version++) {
            ProduceRequestData request = partition.produceRequest(ACKS_ALL, batch("v" + version));
            PartitionProduceResponse response =
                    only(partition.node().call(request, version, ProduceResponseData.class));

            assertThatError(response.errorCode()).as("v%d", version).isEqualTo(Errors.NONE);
            assertThat(response.baseOffset()).as("v%d", version).isEqualTo(version - 3);
            assertThat(response.logStartOffset()).as("v%d", version).isEqualTo(version < 5 ? -1 : 0);
        }
    }

    @Test
    void everyFetchVersionReads(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("a", "b"));

        for (int version = 4; version <= 18; version++) {
            PartitionData fetched =
                    only(partition.node().call(partition.fetchRequest(0), version, FetchResponseData.class));

            assertThat(values(fetched)).as("v%d", version).containsExactly("a", "b");
            assertThat(fetched.highWatermark()).as("v%d", version).isEqualTo(2);
        }
    }

    @Test
    void everyVersionOfBothOffsetQueriesFindsTheEnd(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(batch("a", "b"));
        int epoch = cluster.topics().partitions(partition.topic()).get(0).leaderEpoch();

        for (int version = 1; version <= 11; version++) {
            assertThat(partition.listOffset(LATEST_TIMESTAMP, version).offset())
                    .as("ListOffsets v%d", version)
                    .isEqualTo(2);
        }
        for (int version = 2; version <= 4; version++) {
            assertThat(partition.endOfEpoch(epoch, version).endOffset())
                    .as("OffsetForLeaderEpoch v%d", version)
                    .isEqualTo(2);
        }
    }

    @Test
    void everyMetadataVersionNamesTheLeaderAndItsAddress(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        MetadataRequestData request = Requests.metadata(partition.topic()).setAllowAutoTopicCreation(true);

        for (int version = 0; version <= 13; version++) {
            MetadataResponseData response = cluster.node(1).call(request, version, MetadataResponseData.class);
            MetadataResponsePartition described =
                    response.topics().find(partition.topic()).partitions().get(0);
            MetadataResponseBroker leader = response.brokers().find(described.leaderId());

            assertThat(leader.host() + ":" + leader.port())
                    .as("v%d", version)
                    .isEqualTo(partition.node().address());
            assertThat(described.isrNodes()).as("v%d", version).containsExactlyInAnyOrder(1, 2, 3);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7})
    void everyVersionCreatesAndDeletesTopics(int createVersion, Cluster cluster) {
        String topic = Names.fresh("versions");
        int deleteVersion = createVersion - 1;
        ClusterNode node = cluster.node(1);

        CreateTopicsResponseData created =
                node.call(Requests.create(Requests.topic(topic, 1, 1)), createVersion, CreateTopicsResponseData.class);
        DeleteTopicsResponseData deleted =
                node.call(Requests.delete(topic, deleteVersion), deleteVersion, DeleteTopicsResponseData.class);

        assertThatError(created.topics().find(topic).errorCode()).isEqualTo(Errors.NONE);
        assertThatError(deleted.responses().find(topic).errorCode()).isEqualTo(Errors.NONE);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void anyNodeDescribesTheQuorum(int version, Cluster cluster) {
        DescribeQuorumRequestData request = new DescribeQuorumRequestData()
                .setTopics(List.of(new DescribeQuorumRequestData.TopicData()
                        .setTopicName("__cluster_metadata")
                        .setPartitions(List.of(new DescribeQuorumRequestData.PartitionData()))));

        DescribeQuorumResponseData response =
                cluster.node(version + 1).call(request, version, DescribeQuorumResponseData.class);

        assertThatError(response.errorCode()).isEqualTo(Errors.NONE);
        DescribeQuorumResponseData.PartitionData quorum =
                response.topics().get(0).partitions().get(0);
        assertThat(quorum.highWatermark()).isPositive();
        assertThat(quorum.currentVoters())
                .extracting(DescribeQuorumResponseData.ReplicaState::replicaId)
                .contains(quorum.leaderId());
    }

    private static ApiVersionsRequestData request() {
        return new ApiVersionsRequestData().setClientSoftwareName("conformance").setClientSoftwareVersion("1");
    }
}
