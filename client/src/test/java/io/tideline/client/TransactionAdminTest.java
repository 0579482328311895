package io.tideline.client;

import static io.tideline.client.FakeNode.PARTITION;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.client.TransactionAdmin.Description;
import io.tideline.client.TransactionAdmin.OpenTransaction;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ApiVersionsResponse;
import io.tideline.protocol.message.ApiVersionsResponse.FinalizedFeatureKey;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeAclsResponse;
import io.tideline.protocol.message.DescribeAclsResponse.AclDescription;
import io.tideline.protocol.message.DescribeAclsResponse.DescribeAclsResource;
import io.tideline.protocol.message.DescribeProducersRequest;
import io.tideline.protocol.message.DescribeProducersResponse;
import io.tideline.protocol.message.DescribeProducersResponse.PartitionResponse;
import io.tideline.protocol.message.DescribeProducersResponse.ProducerState;
import io.tideline.protocol.message.DescribeProducersResponse.TopicResponse;
import io.tideline.protocol.message.DescribeTransactionsResponse;
import io.tideline.protocol.message.EndTxnRequest;
import io.tideline.protocol.message.EndTxnResponse;
import io.tideline.protocol.message.FindCoordinatorResponse;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.message.InitProducerIdResponse;
import io.tideline.protocol.message.ListTransactionsResponse;
import io.tideline.protocol.message.MetadataRequest;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseBroker;
import io.tideline.protocol.message.MetadataResponse.MetadataResponsePartition;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseTopic;
import io.tideline.protocol.message.WriteTxnMarkersRequest;
import io.tideline.protocol.message.WriteTxnMarkersResponse;
import io.tideline.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerPartitionResult;
import io.tideline.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerResult;
import io.tideline.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerTopicResult;
import io.tideline.protocol.wire.Api;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One scripted node leads the partition, where producer 7 has a transaction open, and coordinates every id. */
class TransactionAdminTest extends OnFakeNodes {
    private static final int STATE_PARTITIONS = 50;
    private static final OpenTransaction OPEN = new OpenTransaction(PARTITION, 7, 3, 100);

    private volatile OpenTransaction inPartition = OPEN;
    private volatile DescribeTransactionsResponse.TransactionState known;
    private volatile ErrorCode lastCoordinatorSays = ErrorCode.TRANSACTIONAL_ID_NOT_FOUND;
    private volatile ErrorCode endSays = ErrorCode.NONE;
    private TransactionAdmin admin;

    @BeforeEach
    void script() {
        offerTransactionVersion(2);
        first.on(Apis.METADATA, this::metadata);
        first.on(
                Apis.FIND_COORDINATOR,
                request -> FindCoordinatorResponse.builder()
                        .coordinators(List.of(FindCoordinatorResponse.Coordinator.builder()
                                .nodeId(first.id)
                                .host("127.0.0.1")
                                .port(first.port())
                                .build()))
                        .build());
        first.on(
                Apis.DESCRIBE_ACLS,
                any -> DescribeAclsResponse.builder()
                        .errorCode(ErrorCode.SECURITY_DISABLED.code())
                        .build());
        first.on(
                Apis.LIST_TRANSACTIONS,
                any -> ListTransactionsResponse.builder()
                        .transactionStates(Stream.ofNullable(known)
                                .map(id -> new ListTransactionsResponse.TransactionState(
                                        id.transactionalId(), id.producerId(), id.transactionState()))
                                .toList())
                        .build());
        first.on(
                Apis.DESCRIBE_TRANSACTIONS,
                request -> new DescribeTransactionsResponse(
                        0,
                        request.transactionalIds().stream().map(this::describe).toList()));
        first.on(Apis.DESCRIBE_PRODUCERS, any -> producers(inPartition));
        first.on(
                Apis.END_TXN,
                any -> EndTxnResponse.builder().errorCode(endSays.code()).build());
        first.on(
                Apis.WRITE_TXN_MARKERS,
                any -> new WriteTxnMarkersResponse(List.of(new WritableTxnMarkerResult(
                        7,
                        List.of(new WritableTxnMarkerTopicResult(
                                "t", List.of(new WritableTxnMarkerPartitionResult(0, (short) 0))))))));
        admin = connect().admin().transactions();
    }

    @Test
    void transactionThatNoCoordinatorKnowsGetsAnAbortMarker() {
        assertThat(admin.openIn(PARTITION).join()).containsExactly(OPEN);

        admin.abortHanging(OPEN).join();

        assertThat(first.requests(WriteTxnMarkersRequest.class))
                .flatMap(WriteTxnMarkersRequest::markers)
                .singleElement()
                .extracting("producerId", "producerEpoch", "transactionResult", "coordinatorEpoch")
                .containsExactly(7L, (short) 3, false, 5);
    }

    @ParameterizedTest
    @CsvSource({
        "Ongoing,3,true,will end it",
        "PrepareCommit,4,true,will end it",
        "CompleteCommit,4,false,decided to commit",
        "CompleteCommit,3,false,decided to commit"
    })
    void transactionThatItsCoordinatorMayCommitGetsNoMarker(String state, int epoch, boolean includes, String why) {
        know(state, 7, epoch, includes);

        assertRefused(admin.abortHanging(OPEN), why);
    }

    @Test
    void commitIsFoundThoughItsIdHasMovedOnToAnotherProducerId() {
        inPartition = new OpenTransaction(PARTITION, 7, Short.MAX_VALUE - 1, 100);
        know("PrepareCommit", 8, 0, true);

        assertRefused(admin.abortHanging(inPartition), "will end it");
    }

    @ParameterizedTest
    @CsvSource({"3,1", "9,0"})
    void producerIsFencedOnlyIfItCouldStillJoinTheHangingTransaction(int epoch, int fences) {
        know("CompleteAbort", 7, epoch, false);

        admin.abortHanging(OPEN).join();

        assertThat(first.requests(InitProducerIdRequest.class)).hasSize(fences);
        assertThat(first.requests(WriteTxnMarkersRequest.class)).hasSize(1);
    }

    @Test
    void nextTransactionOfTheSameProducerIsLeftAlone() {
        know("CompleteAbort", 7, 3, false);
        inPartition = new OpenTransaction(PARTITION, 7, 3, 120);

        assertRefused(admin.abortHanging(OPEN), "ended meanwhile");
    }

    @Test
    void noMarkerIsWrittenWhileOneCoordinatorIsMissing() {
        lastCoordinatorSays = ErrorCode.NOT_COORDINATOR;
        TransactionAdmin hasty = connect(options -> options.requestTimeout(Duration.ofMillis(500)))
                .admin()
                .transactions();

        assertRefused(hasty.abortHanging(OPEN), "whether a coordinator knows");
    }

    @Test
    void noMarkerIsWrittenForAUserFromWhomIdsMayBeHidden() {
        lastCoordinatorSays = ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
        assertRefused(admin.abortHanging(OPEN), "needs an ACL");

        lastCoordinatorSays = ErrorCode.TRANSACTIONAL_ID_NOT_FOUND;
        byte literal = 3;
        byte deny = 2;
        first.on(
                Apis.DESCRIBE_ACLS,
                any -> DescribeAclsResponse.builder()
                        .resources(List.of(new DescribeAclsResource(
                                Acl.Kind.TRANSACTIONAL_ID.code(),
                                "billing",
                                literal,
                                List.of(new AclDescription("User:*", "*", Acl.Operation.DESCRIBE.code(), deny)))))
                        .build());
        assertRefused(admin.abortHanging(OPEN), "may hide 'billing'");
    }

    @Test
    void abortNamesTheEpochSoThatACommitWhichComesFirstStands() {
        Description seen = seenOpen();
        endSays = ErrorCode.INVALID_TXN_STATE;

        assertRefused(admin.abort(seen), "ended meanwhile");

        assertThat(first.requests(EndTxnRequest.class))
                .containsExactly(new EndTxnRequest("billing", 7, (short) 3, false));
    }

    @ParameterizedTest
    @CsvSource({"PrepareCommit,4,decided to commit", "CompleteCommit,4,has committed", "Ongoing,4,another is open"})
    void abortIsOnlyForTheTransactionThatWasSeen(String state, int epoch, String why) {
        Description seen = seenOpen();
        know(state, 7, epoch, true);

        assertRefused(admin.abort(seen), why);

        assertThat(first.requests(EndTxnRequest.class)).isEmpty();
    }

    @Test
    void abortThatComesJustAfterACommitAtTheSameEpochIsNotReportedAsDone() {
        Description seen = seenOpen();
        first.on(Apis.END_TXN, any -> {
            known = new DescribeTransactionsResponse.TransactionState(
                    (short) 0, "billing", "CompleteAbort", 60_000, 2000, 7, (short) 4, List.of());
            return EndTxnResponse.builder().build();
        });

        assertThat(admin.abort(seen))
                .failsWithin(LIMIT)
                .withThrowableThat()
                .withMessageContaining("may have committed");

        assertThat(first.requests(InitProducerIdRequest.class)).hasSize(1);
    }

    @Test
    void fenceAloneAbortsWhereAnEndWouldLeaveTheEpoch() {
        offerTransactionVersion(1);
        Description seen = seenOpen();
        first.on(Apis.INIT_PRODUCER_ID, any -> {
            boolean wasOpen = known.transactionState().equals("Ongoing");
            know("CompleteAbort", 7, 4, false);
            return InitProducerIdResponse.builder()
                    .errorCode((wasOpen ? ErrorCode.CONCURRENT_TRANSACTIONS : ErrorCode.NONE).code())
                    .build();
        });

        admin.abort(seen).join();

        assertThat(first.requests(EndTxnRequest.class)).isEmpty();
        InitProducerIdRequest fence = new InitProducerIdRequest("billing", 60_000, -1, (short) -1);
        assertThat(first.requests(InitProducerIdRequest.class)).containsExactly(fence, fence);
    }

    @Test
    void fenceThatFindsNothingOpenIsNotReportedAsAnAbort() {
        offerTransactionVersion(1);

        assertOutcomeIsUnknown(admin.abort(seenOpen()));
    }

    @Test
    void firstReleaseIsNotBelievedWithoutTheMarkerInThePartition() {
        offerFeatures(Map.of("transaction.version", 2));

        assertOutcomeIsUnknown(abortLeavingEpochInPartition(3));
        assertThat(abortLeavingEpochInPartition(4)).succeedsWithin(LIMIT);
    }

    @Test
    void laterReleaseIsBelievedWithoutALookAtThePartition() {
        assertThat(abortLeavingEpochInPartition(4)).succeedsWithin(LIMIT);

        assertThat(first.requests(DescribeProducersRequest.class)).isEmpty();
    }

    private CompletableFuture<Void> abortLeavingEpochInPartition(int epoch) {
        Description seen = seenOpen();
        first.on(Apis.END_TXN, any -> {
            know("CompleteAbort", 7, 4, false);
            inPartition = new OpenTransaction(PARTITION, 7, epoch, -1);
            return EndTxnResponse.builder().build();
        });
        return admin.abort(seen);
    }

    private static void assertOutcomeIsUnknown(CompletableFuture<Void> abort) {
        assertThat(abort)
                .failsWithin(LIMIT)
                .withThrowableThat()
                .withMessageContainingAll("outcome is unknown", "Look for its records in [t]");
    }

    private void assertRefused(CompletableFuture<Void> abort, String why) {
        assertThat(abort).failsWithin(LIMIT).withThrowableThat().withMessageContaining(why);
        assertThat(first.requests(WriteTxnMarkersRequest.class)).isEmpty();
        assertThat(first.requests(InitProducerIdRequest.class)).isEmpty();
    }

    private Description seenOpen() {
        know("Ongoing", 7, 3, true);
        return admin.describe("billing").join();
    }

    private void know(String state, long producerId, int epoch, boolean includesPartition) {
        known = new DescribeTransactionsResponse.TransactionState(
                (short) 0,
                "billing",
                state,
                60_000,
                1000,
                producerId,
                (short) epoch,
                includesPartition ? List.of(new DescribeTransactionsResponse.TopicData("t", List.of(0))) : List.of());
    }

    private void offerTransactionVersion(int level) {
        offerFeatures(Map.of("transaction.version", level, "cluster.version", 2));
    }

    private void offerFeatures(Map<String, Integer> levels) {
        first.on(
                Apis.API_VERSIONS,
                any -> ApiVersionsResponse.builder()
                        .apiKeys(FakeNode.versions(Api::maxVersion).apiKeys())
                        .finalizedFeatures(levels.entrySet().stream()
                                .map(level -> new FinalizedFeatureKey(
                                        level.getKey(),
                                        level.getValue().shortValue(),
                                        level.getValue().shortValue()))
                                .toList())
                        .build());
    }

    private DescribeTransactionsResponse.TransactionState describe(String id) {
        boolean isLast = Math.abs(id.hashCode() % STATE_PARTITIONS) == STATE_PARTITIONS - 1;
        return id.equals("billing")
                ? known
                : DescribeTransactionsResponse.TransactionState.builder()
                        .transactionalId(id)
                        .errorCode((isLast ? lastCoordinatorSays : ErrorCode.TRANSACTIONAL_ID_NOT_FOUND).code())
                        .build();
    }

    private static DescribeProducersResponse producers(OpenTransaction open) {
        List<ProducerState> producers = List.of(
                new ProducerState(1, 0, 0, 0, -1, -1),
                new ProducerState(open.producerId(), open.epoch(), 0, 0, 5, open.firstOffset()));
        return new DescribeProducersResponse(
                0, List.of(new TopicResponse("t", List.of(new PartitionResponse(0, (short) 0, null, producers)))));
    }

    private MetadataResponse metadata(MetadataRequest request) {
        List<Integer> here = List.of(first.id);
        return MetadataResponse.builder()
                .clusterId("cluster")
                .brokers(List.of(new MetadataResponseBroker(first.id, "127.0.0.1", first.port(), null)))
                .topics(request.topics().stream()
                        .map(topic -> MetadataResponseTopic.builder()
                                .name(topic.name())
                                .partitions(IntStream.range(0, STATE_PARTITIONS)
                                        .mapToObj(index -> new MetadataResponsePartition(
                                                (short) 0, index, first.id, 0, here, here, List.of()))
                                        .toList())
                                .build())
                        .toList())
                .build();
    }
}
